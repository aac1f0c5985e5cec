- id: exactweights-check
  name: exactweights check
  description: Find the printed results that are wrong.
  entry: exactweights check
  language: python
  files: (?i)(\.(tex|ltx|rnw|md|markdown|rmd|qmd|myst|mdx|ipynb|txt|sty|cls)|claims\.toml)$
  require_serial: true
