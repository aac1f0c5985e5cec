from pathlib import Path
from typing import Any

import click

from exactweights.cli.options import PATH, table_options
from exactweights.cli.output import show_file, working


@click.command()
@click.argument("weights", type=PATH)
@click.argument("table", type=PATH)
@table_options
@click.option("--allow-missing", is_flag=True, help="Leave the prediction empty where a value is.")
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
    weights: Path,
    table: Path,
    digits: int,
    exact: bool,
    output: Path | None,
    allow_missing: bool,
    missing: tuple[str, ...] | None,
    **reading: Any,
) -> None:
    """Apply fitted weights to a table of new predictions.

    WEIGHTS is the JSON of `solve`, or its certificate. Columns are matched with members by name.
    The result has a row for each row of TABLE, with the columns that identify it.
    """
    from exactweights.ensemble import prediction
    from exactweights.storage import files
    from exactweights.tables import readers
    from exactweights.tables.layout import ReadOptions

    notes: list[str] = []
    with working("text"):
        files.check_outputs([output], [weights, table])
        fitted = prediction.read_weights(weights)
        with files.on_disk(table) as path:
            dataset = readers.observations(path, ReadOptions(**reading, every_row=True))
            places = None if exact else digits
            pieces = prediction.as_csv(dataset, fitted, places, allow_missing, missing, notes)
            if output:
                files.write(output, pieces)
            else:
                for piece in pieces:
                    show_file(piece)
    for note in notes:
        click.echo(note, err=True)
