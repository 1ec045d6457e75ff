# Claude Code reads this before each command. Compilers and package managers need a home that they can write.
export HOME=/tmp/home
