"""A real Jupyter kernel runs the manual's notebooks."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "docs" / "notebooks").glob("*.ipynb"))
FIGURE = "application/vnd.holoviews_exec.v0+json"


def test_both_notebooks_run_and_the_kernel_completes_and_explains_a_model(tmp_path, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path / ".jupyter"))
    # One kernel, as starting another takes longer than either notebook.
    first, second = (nbformat.read(path, 4) for path in NOTEBOOKS)
    first.cells += [nbformat.v4.new_code_cell("%reset -f"), *second.cells]
    client = NotebookClient(first, resources={"metadata": {"path": tmp_path}})
    with client.setup_kernel():
        for number, cell in enumerate(first.cells):
            client.execute_cell(cell, number)
        kernel = client.km.blocking_client()
        kernel.start_channels()
        completed = kernel.complete("vo.HerdingModel(om", reply=True)["content"]["matches"]
        explained = kernel.inspect("vo.HerdingModel", reply=True)["content"]["data"]["text/plain"]
        kernel.stop_channels()
    assert "omega=" in completed
    assert "The smaller ω" in " ".join(explained.split())
    for cell in (cell for cell in first.cells if cell.cell_type == "code"):
        assert [each for each in cell.outputs if each.get("name") == "stderr"] == []
        if cell.source.splitlines()[-1].startswith(("notebook.", "figure", "board")):
            assert FIGURE in cell.outputs[-1]["data"], cell.source
    assert (tmp_path / "phases.pdf").read_bytes().startswith(b"%PDF")
