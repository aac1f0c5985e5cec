from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import PATH, table_options
from exactweights.cli.output import show, working


@click.command()
@click.argument("weights", type=PATH)
@click.argument("table", type=PATH)
@table_options
@click.option(
    "--digits",
    type=click.IntRange(1, 1000),
    default=17,
    show_default=True,
    help="Round each exact result to so many significant digits.",
)
@click.option("--exact", is_flag=True, help="Write fractions instead.")
@click.option("-o", "--output", type=PATH, help="Write the CSV here, and not to stdout.")
def predict(
    weights: Path, table: Path, digits: int, exact: bool, output: Path | None, **reading: Any
) -> None:
    """Apply fitted weights to a table of new predictions.

    WEIGHTS is the JSON of `solve`, or its certificate. Columns are matched with members by name.
    """
    from exactweights.ensemble import predictions
    from exactweights.ensemble.prediction import combined
    from exactweights.storage import files
    from exactweights.tables import readers

    with working("text"):
        files.check_outputs([output], [weights, table])
        names, fitted = predictions.read_weights(weights)
        with files.on_disk(table) as path:
            data = readers.observations(path, **reading)
            rows = combined(data, names, fitted, "decimal", by_position=False)
            pieces = predictions.lines(data.label, rows, None if exact else digits)
            if output:
                files.write(output, pieces)
            else:
                for piece in pieces:
                    show(piece.removesuffix("\n"))
