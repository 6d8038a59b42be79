import pytest

from marketscope_app.classroom.directory import directory
from tests.app.classroom.people import Person


@pytest.fixture
def lecturer():
    """One who has just started a class, on a server that has no other."""
    directory.cache_clear()
    lecturer = Person("?run.traders=300&watch.density=false&v=1")
    lecturer.seat.start()
    lecturer.look()
    yield lecturer
    for person in Person.present:
        person.seat.close()
    Person.present.clear()
