"""The chunks of R Markdown, Quarto and Sweave."""

import re

from exactweights.claims.documents.surface import Include

# The engines whose chunks hold text: bookdown's theorems, knitr's blocks, and raw LaTeX.
PROSE = re.compile(
    r"theorem|lemma|corollary|proposition|conjecture|definition|example|exercise|hypothesis"
    r"|proof|remark|solution|block2?|asis|=(?:la)?tex"
)
_CHILD = re.compile(
    r"""(?:\bchild\s*=|knit_child\s*\()\s*(?:c\()?((?:["'][^"'\n]+["'][\s,]*)+)"""
    r"|^#\|\s*child:(.+)",
    re.MULTILINE,
)


def children(chunk: str, offset: int) -> list[Include]:
    """The documents that a chunk knits, where it spells their names out.

    >>> [x.target for x in children("{r, child = c('a.Rmd', 'b c.Rmd')}", 0)]
    ['a.Rmd', 'b c.Rmd']
    """
    lists = (quoted or option for quoted, option in _CHILD.findall(chunk))
    names = (x.strip(" \n\"'[]") for listed in lists for x in listed.split(","))
    return [Include(offset, x) for x in names if x]
