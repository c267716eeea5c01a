# shellcheck shell=bash
# Source this for the `need_` functions. Each uses what is installed, and otherwise puts its tools in $CAHR_CACHE and
# points this shell at them. None needs root; each fails if it cannot.

: "${CAHR_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/cahr}"

# need_targets TARGET...: lets plain `cargo build --target TARGET` work.
need_targets() {
    local sysroot target variable missing=()
    sysroot=$CAHR_CACHE/sysroot-$(rustc --version | cut -d' ' -f2)
    for target; do
        if [[ ! -d $sysroot/lib/rustlib/$target ]]; then
            [[ -d $(rustc --print target-libdir --target "$target") ]] && continue
            RUSTUP_MAX_RETRIES=0 timeout 120 rustup target add "$target" &>/dev/null && continue
            missing+=("$target")
        fi
        variable=${target^^}
        export "CARGO_TARGET_${variable//[-.]/_}_RUSTFLAGS=--sysroot=$sysroot"
    done
    ((${#missing[@]} == 0)) || build_sysroot "$sysroot" "${missing[@]}" >&2
}

# Where rustup has no server, builds the library from conda-forge's copy of its source.
build_sysroot() (
    local sysroot=$1 version=${1##*-} crates=core features=compiler-builtins-mem work target
    shift
    [[ $1 == *-none-* ]] || crates=std,test,panic_abort features=panic-unwind
    command -v micromamba >/dev/null || { echo "missing Rust targets; run: rustup target add $*" && exit 1; }
    echo "building $crates for $*"
    mkdir -p "$sysroot/lib/rustlib"
    work=$(mktemp -d "$CAHR_CACHE/work.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    micromamba create --quiet --yes --no-deps --prefix "$work/source" --channel conda-forge "rust-src=$version"
    printf '[package]\nname = "empty"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[workspace]\n' >Cargo.toml
    echo '#![no_std]' >lib.rs
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$work/source/lib/rustlib/src/rust/library \
        RUSTFLAGS=-Cembed-bitcode=yes cargo build --quiet --release --target-dir target \
        -Zbuild-std=$crates -Zbuild-std-features=$features "${@/#/--target=}"
    for target; do
        mkdir -p "$target/lib"
        cp "target/$target/release/deps/"*.rlib "$target/lib"
        rm "$target"/lib/libempty-*
        mv "$target" "$sysroot/lib/rustlib"
    done
)

# unpack_debs FOLDER PACKAGE...: unpacks Debian packages, with the dependencies that this machine lacks.
# Installing them instead would need root, and can remove packages that are in use.
unpack_debs() (
    local folder=$1 work
    shift
    [[ -d $folder ]] && exit
    command -v apt-get >/dev/null || { echo "missing tools; install your system's equivalent of: $*" && exit 1; }
    echo "unpacking $*"
    mkdir -p "$CAHR_CACHE"
    work=$(mktemp -d "$CAHR_CACHE/work.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work"/{lists,archives}/partial
    local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o Debug::NoLocking=1
        -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    cd "$work"
    # shellcheck disable=SC2046
    "${apt[@]}" download $("${apt[@]}" --simulate --reinstall --no-install-recommends install "$@" |
        awk '$1 == "Inst" { print $2 }')
    mkdir root
    printf '%s\n' ./*.deb | xargs -P2 -I{} dpkg-deb --extract {} root
    mv root "$folder"
)

# Whether the machine has a program of its own, as opposed to one that an earlier call put on the PATH.
is_installed() {
    local path
    path=$(command -v "$1") && [[ $path != "$CAHR_CACHE"/* ]]
}

use_unpacked() {
    export PATH=$PATH:$1/usr/bin
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$1/usr/lib/$HOSTTYPE-linux-gnu:$1/lib/$HOSTTYPE-linux-gnu
}

# need_qemu: puts qemu-system-arm, qemu-system-riscv32, qemu-aarch64 and qemu-x86_64 on the PATH.
need_qemu() {
    local root=$CAHR_CACHE/qemu programs=(qemu-system-arm qemu-system-riscv32 qemu-aarch64 qemu-x86_64)
    hash "${programs[@]}" 2>/dev/null && return
    unpack_debs "$root" qemu-system-arm qemu-system-misc qemu-user >&2
    use_unpacked "$root"
    hash "${programs[@]}"
}

# need_ngspice: puts ngspice on the PATH.
need_ngspice() {
    local root=$CAHR_CACHE/ngspice
    hash ngspice 2>/dev/null && return
    unpack_debs "$root" ngspice >&2
    use_unpacked "$root"
    hash ngspice
}

# need_cmake: puts cmake and make on the PATH.
need_cmake() {
    hash cmake make 2>/dev/null && return
    unpack_debs "$CAHR_CACHE/cmake" cmake make >&2
    use_unpacked "$CAHR_CACHE/cmake"
    hash cmake make
}

# need_arm_gcc: sets the array ARM_GCC to a command that compiles C for a Cortex-M4F, with newlib.
need_arm_gcc() {
    local root=$CAHR_CACHE/arm-gcc
    ARM_GCC=(arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16)
    is_installed arm-none-eabi-gcc && return
    unpack_debs "$root" gcc-arm-none-eabi libnewlib-arm-none-eabi >&2
    use_unpacked "$root"
    local newlib=$root/usr/lib/arm-none-eabi/newlib
    ARM_GCC+=(-isystem "$root/usr/include/newlib" -B "$newlib/$("${ARM_GCC[@]}" -print-multi-directory)")
}

# need_aarch64: lets `cargo test --target aarch64-unknown-linux-gnu` link, and run under qemu-user.
need_aarch64() {
    local root= cargo=CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU
    need_targets aarch64-unknown-linux-gnu
    need_qemu
    if ! is_installed aarch64-linux-gnu-gcc; then
        root=$CAHR_CACHE/aarch64-gcc
        unpack_debs "$root" gcc-aarch64-linux-gnu libc6-dev-arm64-cross >&2
        use_unpacked "$root"
        export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS+=" -Clink-arg=--sysroot=$root"
    fi
    export "${cargo}_LINKER=aarch64-linux-gnu-gcc" "${cargo}_RUNNER=qemu-aarch64 -L $root/usr/aarch64-linux-gnu"
}

# anonymous_paths: prints the option that keeps this machine's folders out of what rustc builds for others.
anonymous_paths() { echo "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"; }

# need_node: puts node and npm on the PATH.
need_node() {
    local root=$CAHR_CACHE/node
    hash node npm 2>/dev/null && return
    command -v micromamba >/dev/null || { echo "missing Node.js; install version 20 or later" >&2 && return 1; }
    [[ -x $root/bin/npm ]] || micromamba create --quiet --yes --prefix "$root" --channel conda-forge nodejs >&2
    export PATH=$PATH:$root/bin
}

# need_chromium: sets CHROMIUM to a browser, unless it is set already.
need_chromium() {
    local root=$CAHR_CACHE/chromium
    [[ -z ${CHROMIUM-} ]] || return 0
    CHROMIUM=$(command -v chromium chromium-browser google-chrome | head -n 1) || true
    if [[ -z $CHROMIUM ]]; then
        unpack_debs "$root" chromium chromium-common fonts-dejavu-core >&2
        use_unpacked "$root"
        LD_LIBRARY_PATH+=:$root/usr/lib/$HOSTTYPE-linux-gnu/pulseaudio
        echo "<fontconfig><dir>$root/usr/share/fonts</dir><cachedir>$root/cache</cachedir></fontconfig>" >"$root/fonts.conf"
        export FONTCONFIG_FILE=$root/fonts.conf
        CHROMIUM=$root/usr/lib/chromium/chromium
    fi
    export CHROMIUM
}

# need_mingw: lets `cargo build --target x86_64-pc-windows-gnu` link.
need_mingw() {
    local root=$CAHR_CACHE/mingw gcc=x86_64-w64-mingw32-gcc
    if ! is_installed $gcc; then
        unpack_debs "$root" gcc-mingw-w64-x86-64-win32 binutils-mingw-w64-x86-64 mingw-w64-{x86-64-dev,common} >&2
        ln -sf $gcc-win32 "$root/usr/bin/$gcc"
        use_unpacked "$root"
    fi
    need_targets x86_64-pc-windows-gnu
}

# need_wine: sets WINE to a command that runs a Windows program, and lets `cargo test` use it.
need_wine() {
    local shim
    need_mingw
    WINE=$(command -v wine64 /usr/lib/wine/wine64 wine | head -n 1) || true
    # Wine does not start from an unpacked package, so it has to be installed.
    [[ -n $WINE ]] || { echo "missing Wine; on Debian, install wine and wine64" >&2 && return 1; }
    # Wine takes file names to be in the locale's encoding. The overrides keep it from offering downloads.
    export WINE WINEPREFIX=$CAHR_CACHE/wine-prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LC_ALL=C.UTF-8
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$WINE
    shim=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [[ -f $shim ]] || { mkdir -p "$WINEPREFIX" && "$WINE" wineboot --init &>/dev/null; }
    # Wine 8 lacks the source of random numbers that Rust's library asks Windows 10 for.
    [[ -f $shim ]] || x86_64-w64-mingw32-gcc -shared -o "$shim" -xc - -ladvapi32 <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
END
}
