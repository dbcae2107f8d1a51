import pytest

from nn import datasets


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return datasets.read_csv(tmp_path / "t.csv", *arguments, **options)

    return read
