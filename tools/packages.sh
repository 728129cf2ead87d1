# shellcheck shell=bash
# Unpacks packages into a folder without installing them. Sourced by tools/corpus and tools/peers.

# unpack_debian FOLDER PACKAGE...
unpack_debian() (
  mkdir -p "$1" && cd "$1" && shift || exit
  # apt's own user may not be able to reach the folder.
  download=(apt-get download -qq -o "APT::Sandbox::User=$(id -un)" "$@")
  "${download[@]}" || { apt-get update -qq && "${download[@]}"; } || exit
  for archive in ./*.deb; do
    dpkg-deb --extract "$archive" . || exit
  done
)

# unpack_wheel FOLDER REQUIREMENT
unpack_wheel() {
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --dest "$1" "$2" &&
    python3 -m zipfile --extract "$1"/*.whl "$1"
}
