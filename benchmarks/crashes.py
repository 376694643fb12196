"""200 kills at random points, then 16 writers of 25 memories each beside the hook."""

from benchmarks.harness import arguments, throwaway
from tests.machines import Machine
from tests.store.ordeals import survive_a_crowd, survive_kills


def main() -> None:
    arguments(__doc__, data=False).parse_args()
    with throwaway() as victim:
        remote = victim.home.parent / "remote.git"
        victim.git("init", "--bare", "-b", "main", remote, cwd=victim.home)
        victim.init(remote).vault.sync()
        other = Machine(victim.home.parent / "other").init(remote)
        acknowledged, interrupted = survive_kills(victim, other, kills=200, seed=1)
        print(f"200 kills, {interrupted} inside a commit: all {acknowledged} writes survived")
    with throwaway() as machine:
        runs = survive_a_crowd(machine.init(), writers=16, each=25)
        print(f"16 writers: all 400 landed, and all {runs} runs of the hook beside them answered")


if __name__ == "__main__":
    main()
