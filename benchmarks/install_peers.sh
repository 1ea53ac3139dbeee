#!/bin/sh
# Installs the peers by name. One that cannot be installed is reported as missing by the benchmark.
python=${PEERS_PYTHON:-/usr/bin/python3}

if [ ! -e .bench/kheperax/installed ]; then
    echo "Installing Kheperax in .bench/kheperax"
    # Kheperax crashes on newer JAX, and this JAX needs Python 3.10 to 3.13.
    "$python" -m venv .bench/kheperax &&
        .bench/kheperax/bin/pip install --quiet kheperax==0.2.0 jax==0.5.3 &&
        touch .bench/kheperax/installed
fi

packages="libfann-dev python3-enki2 python3-numpy"
if command -v apt-get >/dev/null && ! dpkg -s $packages >/dev/null 2>&1; then
    echo "Installing FANN and Enki from Debian's packages: $packages"
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq && $as_root apt-get install -y -qq $packages >/dev/null
fi
exit 0
