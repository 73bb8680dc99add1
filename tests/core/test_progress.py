from studio.core.progress import ProgressStep


def test_a_small_file_is_not_counted_in_megabytes():
    assert ProgressStep("Opening", 0, 20_000, in_bytes=True).amount == ""
    assert ProgressStep("Opening", 0, 2_000_000, in_bytes=True).amount == "0 of 2 MB"
