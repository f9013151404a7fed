from support.pages import needs_chromium
from support.projects import run_json


@needs_chromium
def test_each_page_is_timed_and_the_users_store_is_left_alone():
    status, result = run_json("eval", "ui", "--sessions", 3, "--steps", 3, "--repeats", 1)

    assert (status, len(result["pages"])) == (0, 6)
    assert all(0 < page["server"] < page["median"] for page in result["pages"])
    assert run_json("sessions")[1]["sessions"] == []
