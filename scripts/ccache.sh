#!/bin/sh
# A compiler launcher with which copies of the source share their objects. It runs in a build
# folder, which must be right below the source's root.
CCACHE_BASEDIR=$(dirname "$(pwd -P)") exec ccache "$@"
