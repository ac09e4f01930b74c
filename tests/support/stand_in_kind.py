"""A `kind` for the path that records its calls. Its clusters all lead to one server."""

from support.served_cluster import kubeconfig

_SCRIPT = """\
#!/bin/sh
here=$(dirname "$0")
echo "$*" >> "$here/calls"
verb=$1
while [ $# -gt 0 ]; do
    case $1 in
        --name) name=$2 ;;
        --kubeconfig) kubeconfig=$2 ;;
        --config) cp "$2" "$here/config" ;;
    esac
    shift
done
[ "$verb" = create ] && touch "$here/clusters/$name"
[ -e "$here/before-$verb" ] && . "$here/before-$verb"
case $verb in
    get) ls "$here/clusters" ;;
    create)
        echo " • Preparing nodes 📦   ..."
        sed "s/CONTEXT/kind-$name/" "$here/template" > "${kubeconfig:-$KUBECONFIG}" ;;
    delete) rm -f "$here/clusters/$name" ;;
esac
"""


class StandInKind:
    def __init__(self, folder, server):
        self.folder = folder
        (folder / "clusters").mkdir(parents=True)
        (folder / "calls").touch()
        (folder / "template").write_text(kubeconfig(server, "CONTEXT"))
        (folder / "kind").write_text(_SCRIPT, encoding="utf-8")
        (folder / "kind").chmod(0o755)

    def before(self, verb, script):
        (self.folder / f"before-{verb}").write_text(script)

    def hold(self, verb):
        """Make `verb` wait until `let_go`."""
        (self.folder / "hold").touch()
        self.before(verb, 'while [ -e "$here/hold" ]; do sleep 0.1; done')

    def let_go(self):
        (self.folder / "hold").unlink(missing_ok=True)

    def calls(self, verb):
        lines = (self.folder / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(verb)]

    def clusters(self):
        return sorted(path.name for path in (self.folder / "clusters").iterdir())
