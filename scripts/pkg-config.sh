#!/bin/sh
# Usage: pkg-config.sh PREFIX VERSION
#
# Prints schedlab.pc. pkg-config splits flags as a shell does, so the prefix is escaped.
set -eu

cat <<END
prefix=$(printf '%s\n' "$1" | sed "s/[ \\\\\"'#]/\\\\&/g")
includedir=\${prefix}/include
libdir=\${prefix}/lib

Name: schedlab
Description: An M:N runtime with swappable scheduler policies
Version: $2
Cflags: -I\${includedir}/schedlab -fstack-clash-protection
Libs: -L\${libdir} -Wl,-rpath,\${libdir} -lschedlab
END
