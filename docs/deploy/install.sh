#!/usr/bin/env bash
# Installs or upgrades Evalcore behind Caddy, on Debian 12. Run it as root, from a checkout:
#
#     docs/deploy/install.sh https://example.org
set -euo pipefail
cd "$(dirname "$0")/../.."

fail() {
    echo "Error: $1" >&2
    exit 1
}

[[ ${1:-} =~ ^https://([A-Za-z0-9.-]+(:[0-9]+)?)((/[A-Za-z0-9_~-]+)*)/?$ ]] ||
    fail "Give the public address, such as https://example.org or https://example.org/evalcore."
host=${BASH_REMATCH[1]} subpath=${BASH_REMATCH[3]}
[[ $EUID == 0 ]] || fail "Run this as root."
umask 022
if systemctl is-active --quiet nginx apache2; then
    fail "Another web server is running, and Caddy needs its ports. Stop it, or see 'Another proxy' in docs/hosting.md."
fi

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates caddy curl python3-venv
id evalcore &>/dev/null || useradd --system --home-dir /var/lib/evalcore evalcore

# Everything is fetched and built first, so that a failure here leaves a running server alone.
wheels=$(mktemp -d)
trap 'rm -rf "$wheels"' EXIT
[[ -d /opt/evalcore ]] || python3 -m venv /opt/evalcore
/opt/evalcore/bin/pip wheel --quiet --constraint constraints.txt --wheel-dir "$wheels" .
[[ ! -f /etc/systemd/system/evalcore.service ]] || systemctl stop evalcore
/opt/evalcore/bin/pip uninstall --quiet --quiet --yes evalcore
/opt/evalcore/bin/pip install --quiet --no-index "$wheels"/*.whl

# Only root may read the settings, which can hold the OIDC secret.
[[ -f /etc/evalcore.env ]] || install -m 600 /dev/null /etc/evalcore.env
settings=$(sed '/^EVALCORE_URL=/d' /etc/evalcore.env)
printf 'EVALCORE_URL=%s\n%s\n' "https://$host$subpath" "$settings" >/etc/evalcore.env
install -m 755 docs/deploy/evalcore.sh /usr/local/bin/evalcore
install -m 644 docs/deploy/evalcore.service /etc/systemd/system/

sed -e '/^#/d' -e "s#/evalcore#$subpath#" -e "s#^example.org#$host#" docs/deploy/Caddyfile >/etc/caddy/evalcore.caddy
grep -qxF 'import evalcore.caddy' /etc/caddy/Caddyfile || printf '\nimport evalcore.caddy\n' >>/etc/caddy/Caddyfile

systemctl daemon-reload
systemctl enable --quiet --now evalcore caddy
systemctl reload caddy
curl --silent --fail --output /dev/null --retry 120 --retry-delay 1 --retry-connrefused http://127.0.0.1:8501/api/health ||
    fail "Evalcore did not start. 'journalctl -u evalcore' says why."
echo "Evalcore is running. Sign in with this link, and keep it private:"
/usr/local/bin/evalcore link
