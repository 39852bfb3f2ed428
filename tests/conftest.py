import itertools

import pytest
from hypothesis import settings
from scoring import musicxml

import gagast
from gagast.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def score(write):
    numbers = itertools.count()
    return lambda *parts, **names: write(f"song{next(numbers)}.musicxml", musicxml(*parts, **names))


@pytest.fixture(scope="session")
def translator():
    return gagast.Translator(device="cpu", precision="float32")


@pytest.fixture
def command(capsys):
    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command
