- id: exactweights-check
  name: exactweights check
  description: Find the results and the steps that are wrong.
  entry: exactweights check --min-coverage 0  # the floor is for the whole book
  language: python
  files: (?i)(\.(tex|ltx|rnw|rtex|md|markdown|rmd|rmarkdown|jmd|qmd|myst|mdx|rst|rest|ipynb|txt|sty|cls)|claims\.toml)$
  require_serial: true
