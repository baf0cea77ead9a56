import pytest

import purerf as rf


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, target="species", **options: rf.read_csv(
        write(content), target, **options
    )


@pytest.fixture
def saved(read):
    """A tree fitted on a file whose target is y, after saving and loading."""
    return lambda content, target="y", **options: rf.loads(
        rf.dumps(rf.fit_tree(read(content, target, **options)))
    )


@pytest.fixture
def rows_for(write):
    return lambda model, content, **options: (
        rf.read_rows(write(content), model.schema, **options).rows
    )
