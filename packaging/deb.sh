#!/bin/sh
# deb.sh TARBALL RELEASE DIR: builds the Debian packages from the source tarball, into DIR.
set -eu
tarball=$1 release=$2 work=$3/deb

rm -rf "$work"
mkdir -p "$work"
tar --extract --file="$tarball" --directory="$work"
cd "$work/brio-$release"
cp -R packaging/debian .
cat >debian/changelog <<END
brio ($release) unstable; urgency=medium

  * Release $release.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uR -d "@$(packaging/dist.sh --date)")
END
# The settings of the make that called this are not the package's.
env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
find .. -maxdepth 1 -name '*.deb' ! -name '*-dbgsym_*' -exec mv -t ../.. {} +
