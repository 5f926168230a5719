# Installs what tests, lint and wheels need, and puts it on the PATH. Source it in the checkout's root.

scripts/install-tools build develop
PATH=$PWD/build/tools/develop/bin:$PATH
tools=$PWD/build/tools/build/bin
