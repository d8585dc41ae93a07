# Sourced by the scripts beside it: installs programs, once, under $AN_CI_TOOLS.
export AN_CI_TOOLS=${AN_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/agent-notes-ci}
mkdir -p "$AN_CI_TOOLS"
tools=$(cd "$AN_CI_TOOLS" && pwd)

# conda_tool FOLDER NAME VERSION
conda_tool() {
    if ! compgen -G "$tools/$1/conda-meta/$2-$3*.json" >/dev/null; then
        rm -rf "${tools:?}/$1"
        micromamba create --yes --quiet --prefix "$tools/$1" --channel conda-forge "$2=$3"
    fi
}

# npm_tool FOLDER NAME@VERSION
npm_tool() {
    [ -d "$tools/$1/node_modules/${2%@*}" ] || npm install --silent --no-audit --no-fund --prefix "$tools/$1" "$2"
}

# With the fonts that the tests' Chinese text and emoji need.
chromium_tool() {
    has_font() { command -v fc-list >/dev/null && [[ -n $(fc-list "$1") ]]; }
    local missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    command -v chromium >/dev/null || missing+=(chromium)
    has_font :lang=zh-cn || missing+=(fontconfig fonts-wqy-microhei)
    has_font :color=true || missing+=(fonts-noto-color-emoji)
    if ((${#missing[@]})); then
        ((EUID == 0)) || apt=(sudo "${apt[@]}")
        "${apt[@]}" update
        "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
    fi
}
