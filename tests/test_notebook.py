import base64
import io
from pathlib import Path

import nbclient
import nbformat
from PIL import Image

import kheplab as kl

TOUR = Path(__file__).parents[1] / "docs" / "tour.ipynb"


def test_the_tour_is_stored_without_outputs_and_draws_its_pictures(folder, monkeypatch):
    monkeypatch.setenv(
        "IPYTHONDIR", str(folder)
    )  # a profile could turn on Matplotlib's own display
    tour = nbformat.read(TOUR, as_version=4)
    nbformat.validate(tour)
    cells = [cell for cell in tour.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)

    nbclient.NotebookClient(tour).execute()
    *drawing, comparing = cells
    for cell in drawing:
        [shown] = [output.data for output in cell.outputs if "data" in output]
        with Image.open(io.BytesIO(base64.b64decode(shown["image/png"]))) as picture:
            assert min(picture.size) >= 300 and len(picture.getcolors(2**24)) > 20
    assert "evolved" in "".join(output.text for output in comparing.outputs)


def test_a_run_with_no_trace_shows_as_text(classic, arena):
    assert kl.drive(classic, arena, steps=5, trace=False)._repr_png_() is None
