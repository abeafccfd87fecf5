#!/bin/sh
# install.sh copies this to /usr/local/bin/evalcore. It runs a command as the server does: as its user, with its settings.
set -ae
export EVALCORE_DB=/var/lib/evalcore/evalcore.duckdb
# shellcheck source=/dev/null
. /etc/evalcore.env
exec setpriv --reuid evalcore --regid evalcore --init-groups env HOME=/var/lib/evalcore /opt/evalcore/bin/evalcore "$@"
