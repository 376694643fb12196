from tests.across_vaults.model import World


def test_no_marker_crosses_a_boundary_and_no_note_is_lost(tmp_path):
    done = World(tmp_path, seed=1).run(operations=120)
    assert {"move", "share", "purge", "make_sensitive", "rename_a_folder"} <= done.keys()
