"""The proof itself. It needs a cluster, so pytest collects this file only when it is named."""

from differential.machine import compare
from differential.servers import Fake


def test_the_fake_answers_as_the_real_server_does(real, pytestconfig, capsys):
    option = pytestconfig.getoption
    tally = compare(Fake, real, option("differential_requests"), option("differential_seed"))
    with capsys.disabled():
        print(f"\n{tally}")
    print(*tally.differences, sep="\n\n")
    assert len(tally.differences) == 0
