#!/usr/bin/env bash
# Usage: libraries.sh PREFIX [unpack]
#
# Cross-compiles the compiler's libraries for Windows, from the Debian sources of the versions that are installed here,
# and links them into PREFIX with their licences. Each is built once, and kept in ~/.cache/meshc under its version.
# With `unpack`, it takes only the two that meshc::unpack needs.
set -euo pipefail
shopt -s inherit_errexit nullglob

prefix=$(realpath -m "$1")
toolchain=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../mingw-x86_64.cmake")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/meshc/windows
mingw=x86_64-w64-mingw32
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# apt-get with source lists of its own, made from the machine's, which stay as they are.
private_apt() {
    local apt=$work/apt file
    local command=(apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$apt/sources"
        -o "Dir::State::lists=$apt/lists" -o "Dir::Cache=$apt/cache" -o "APT::Sandbox::User=$(id -un)")
    if [[ ! -d $apt ]]; then
        mkdir -p "$apt"/{sources,lists/partial,cache}
        for file in /etc/apt/sources.lis[t] /etc/apt/sources.list.d/*.{list,sources}; do
            sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"$apt/sources/$(basename "$file")"
        done
        "${command[@]}" update || echo "Some source lists could not be fetched; trying with the others."
    fi
    "${command[@]}" "$@"
}

# fetch_source PACKAGE: unpacks an installed package's source, with Debian's patches, and goes into it.
fetch_source() {
    private_apt source "$(dpkg-query -W -f '${source:Package}=${source:Version}' "$1")"
    cd ./*/
}

# install_with_cmake FOLDER NAME=VALUE...: optimised as Debian's are, with assertions on and warnings off.
install_with_cmake() {
    local settings=("${@:2}" BUILD_SHARED_LIBS=OFF CMAKE_BUILD_TYPE=Release CMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -w"
        "CMAKE_C_COMPILER=$mingw-gcc-posix" "CMAKE_INSTALL_PREFIX=$out" "CMAKE_PREFIX_PATH=$prefix")
    cmake -S "$1" -B ../build -G Ninja --toolchain "$toolchain" "${settings[@]/#/-D}"
    cmake --build ../build --parallel "$(nproc)" --target install
}

# install_objects PACKAGE::TARGET [DEFINITION]: makes a library and its CMake package of the object files here.
install_objects() {
    local package=${1%::*} library=$out/lib/lib${1#*::}.a
    mkdir -p "$out/lib/cmake/$package"
    "$mingw-ar" rcs "$library" ./*.o
    cat >"$out/lib/cmake/$package/${package}Config.cmake" <<END
if(NOT TARGET $1)
  add_library($1 STATIC IMPORTED)
  set_target_properties($1 PROPERTIES IMPORTED_LOCATION "$library"
    INTERFACE_INCLUDE_DIRECTORIES "$out/include" INTERFACE_COMPILE_DEFINITIONS "${2:-}")
endif()
END
}

# Each recipe takes a package's name, starts in an empty folder, and installs into $out.

copy_headers() {
    dpkg-query -L "$1" | sed -nE 's#^/usr/((include|share/cmake)/[^/]+)$#\1#p' |
        (cd /usr && xargs cp -rL --parents -t "$out")
}

copy_zlib() {
    install -D -m 644 -t "$out/include" "/usr/$mingw/include/"{zlib.h,zconf.h}
    install -D -m 644 -t "$out/lib" "/usr/$mingw/lib/libz.a"
}

# Debian's CMake package names the Linux library. One of its assertions fails on a mistyped table name.
build_toml() {
    copy_headers "$1"
    "$mingw-g++-posix" -std=c++20 -O2 -DNDEBUG -DTOML_HEADER_ONLY=0 -DTOML_IMPLEMENTATION -I "$out/include" \
        -x c++ -c - -o toml.o <<<'#include <toml++/toml.h>'
    install_objects tomlplusplus::tomlplusplus TOML_HEADER_ONLY=0
}

build_fmt() {
    fetch_source "$1"
    install_with_cmake . FMT_DOC=OFF FMT_TEST=OFF
}

build_xxhash() {
    fetch_source "$1"
    install_with_cmake cmake_unofficial XXHASH_BUILD_XXHSUM=OFF
}

build_plainly() {
    fetch_source "$1"
    install_with_cmake .
}

build_libzip() {
    fetch_source "$1"
    install_with_cmake . BUILD_{DOC,EXAMPLES,REGRESS,TOOLS}=OFF \
        ENABLE_{BZIP2,COMMONCRYPTO,GNUTLS,LZMA,MBEDTLS,OPENSSL,WINDOWS_CRYPTO}=OFF
}

build_opensubdiv() {
    fetch_source "$1"
    install_with_cmake . CMAKE_CXX_FLAGS=-D_USE_MATH_DEFINES \
        NO_{CLEW,CUDA,DOC,DX,EXAMPLES,GLFW,METAL,OMP,OPENCL,OPENGL,PTEX,REGRESSION,TBB,TESTS,TUTORIALS}=ON
}

build_minizip() {
    fetch_source "$1"
    "$mingw-gcc-posix" -O2 -c ioapi.c unzip.c
    install -D -m 644 -t "$out/include/minizip" ioapi.h unzip.h
    mkdir "$out/lib"
    "$mingw-ar" rcs "$out/lib/libminizip.a" ioapi.o unzip.o
}

# Only the decoder, as one unit. Draco's own CMake files always build the encoder and the tools too.
build_draco() {
    copy_headers "$1"
    sed -i /DRACO_TRANSCODER_SUPPORTED/d "$out/include/draco/draco_features.h"
    fetch_source "$1"
    cd src
    {
        find draco/compression -name '*decod*.cc'
        printf '%s\n' draco/{attributes,core}/*.cc draco/point_cloud/point_cloud.cc \
            draco/mesh/{corner_table,mesh,mesh_attribute_corner_table,mesh_misc_functions}.cc \
            draco/metadata/{geometry_metadata,metadata,metadata_decoder}.cc
    } | grep -v _test | sort | sed 's/.*/#include "&"/' >decoder.cc
    "$mingw-g++-posix" -O2 -w -I . -I "$out/include" -c decoder.cc
    install_objects draco::draco
}

# Only the decoder.
build_webp() {
    fetch_source "$1"
    install -D -m 644 -t "$out/include/webp" src/webp/{decode,types}.h
    "$mingw-gcc-posix" -O2 -w -I . -c src/dec/*.c src/dsp/{cpu,dec_clip_tables}.c \
        src/dsp/{alpha_processing,dec,filters,lossless,rescaler,upsampling,yuv}{,_sse2}.c \
        src/utils/{{bit_reader,color_cache,filters,huffman,quant_levels_dec,random,rescaler,thread}_,}utils.c
    install_objects WebP::webpdecoder
}

# Without threads, dictionary training or the formats of its early releases.
build_zstd() {
    fetch_source "$1"
    install -D -m 644 -t "$out/include" lib/zstd{,_errors}.h
    printf '%s\n' lib/{compress,decompress,common}/*.c | grep -vE 'zstdmt_|/(pool|threading)\.c' |
        xargs -n 1 -P "$(nproc)" "$mingw-gcc-posix" -O2 -w -DZSTD_DISABLE_ASM -DZSTD_NO_TRACE -c
    install_objects zstd::libzstd
}

# Its vector code would need an assembler, and gives the same texels.
build_jpeg() {
    fetch_source "$1"
    install_with_cmake . ENABLE_SHARED=OFF WITH_{SIMD,TURBOJPEG}=OFF
    rm -r "${out:?}"/{bin,share}
}

# Assimp calls these for rotations and for numbers with exponents. MinGW's round differently from glibc's, which would
# change the last bits of a pack, and newlib's are the same algorithms as glibc's.
build_math() {
    fetch_source "$1"
    cd newlib/libm
    install -D -t own/machine ../libc/include/machine/ieeefp.h
    # With built-in functions, GCC would turn the sine and cosine inside sincos into a call of sincos.
    "$mingw-gcc-posix" -O2 -fno-builtin -w -c -I common -I own -include stdint.h -D__OBSOLETE_MATH=0 \
        -D__int32_t=int32_t -D__uint32_t=uint32_t -D__ieee754_{acosf=acosf,atan2f=atan2f,sqrtf=sqrtf} \
        common/{sinf,cosf,sincosf,sincosf_data,sf_pow,sf_pow_log2_data,sf_exp2_data,math_errf}.c \
        common/{pow,pow_log_data,exp_data,math_err}.c math/{ef_acos,ef_atan2,sf_atan,w_sincos}.c
    mkdir "$out/lib"
    "$mingw-ar" rcs "$out/lib/libnewlibm.a" ./*.o
}

# Assimp's own copy of pugixml is of another version, and would clash with ours in a static program.
# Its glTF 2 and FBX readers are never used. Those of .x, OBJ, PLY and STL read the meshes that an Irrlicht scene names.
build_assimp() {
    fetch_source "$1"
    cp "$prefix"/include/pugi{config,xml}.hpp contrib/pugixml/src/
    local linked
    printf -v linked '%s;' "$prefix"/lib/lib{minizip,pugixml,z,newlibm}.a
    install_with_cmake . ASSIMP_{BUILD_TESTS,WARNINGS_AS_ERRORS}=OFF ASSIMP_NO_EXPORT=ON ASSIMP_BUILD_FBX_IMPORTER=OFF \
        CMAKE_CXX_FLAGS=-DASSIMP_BUILD_NO_GLTF2_IMPORTER CMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON \
        UNZIP_FOUND=ON "UNZIP_INCLUDE_DIRS=$prefix/include/minizip" "UNZIP_LIBRARIES=${linked%;}"
    # The cache serves every checkout, so it may not name this one's prefix.
    sed -i "s|$prefix/|\${_IMPORT_PREFIX}/|g" "$out"/lib/cmake/assimp-*/assimpTargets.cmake
}

# add PACKAGE RECIPE [USED_PACKAGE...]: builds a library unless the cache has it, and links it into the prefix.
add() {
    local package=$1 recipe=$2 version inputs
    version=$(dpkg-query -W -f '${source:Package}-${source:Upstream-Version}' "$package")
    inputs=$(dpkg-query -W "$package" "${@:3}" g++-mingw-w64-x86-64-posix && declare -f install_with_cmake "$recipe")
    out=$cache/$version-$(sha256sum <<<"$inputs" | head -c 12)
    if [[ ! -e $out.done ]]; then
        echo "Building $version for Windows, into $cache"
        rm -rf "$out"
        mkdir -p "$out" "$work/$package"
        # In the background, since bash would not stop at the first error in a command whose status is tested.
        (cd "$work/$package" && "$recipe" "$package") >"$out.log" 2>&1 &
        wait $! || { tail -n 30 "$out.log"; echo "The rest is in $out.log"; exit 1; }
        mv "$out.log" "$out.done"
    fi
    cp -rs "$out/." "$prefix"
    add_licence "$package"
}

add_licence() {
    local name
    name=$(dpkg-query -W -f '${source:Package}' "$1")
    cp "/usr/share/doc/$1/copyright" "$prefix/licences/$name.txt"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9
rm -rf "$prefix"
mkdir -p "$prefix/licences"

if [[ ${2:-} == unpack ]]; then
    add libmeshoptimizer-dev build_plainly
    add libzstd-dev build_zstd
    exit
fi

for package in libcli11-dev libglm-dev libstb-dev libutfcpp-dev nlohmann-json3-dev; do
    add "$package" copy_headers
done
add libz-mingw-w64-dev copy_zlib
add libfmt-dev build_fmt
add libxxhash-dev build_xxhash
add libmeshoptimizer-dev build_plainly
add libpugixml-dev build_plainly
add libtomlplusplus-dev build_toml
add libzip-dev build_libzip libz-mingw-w64-dev
add libzstd-dev build_zstd # After libzip, which would use it.
add libosd-dev build_opensubdiv
add libminizip-dev build_minizip libz-mingw-w64-dev
add libdraco-dev build_draco
add libwebp-dev build_webp
add libjpeg62-turbo-dev build_jpeg
add libnewlib-dev build_math
add libassimp-dev build_assimp libminizip-dev libpugixml-dev libutfcpp-dev libz-mingw-w64-dev

# The C and C++ runtime libraries, and the licences that the files above refer to.
add_licence mingw-w64-common
add_licence gcc-mingw-w64-base
cp /usr/share/common-licenses/{Apache-2.0,GPL-3} "$prefix/licences/"
