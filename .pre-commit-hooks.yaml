- id: exactweights-check
  name: exactweights check
  description: Find the results and the steps that are wrong.
  entry: exactweights check --min-coverage 0  # the floor is for the whole book
  language: python
  files: (?i)(\.(tex|ltx|rnw|md|markdown|rmd|qmd|myst|mdx|rst|ipynb|txt|sty|cls)|claims\.toml)$
  require_serial: true
