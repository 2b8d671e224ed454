// What both a model's settings and one material can say of a texture. <meshc/compiler.h> includes this.
#pragma once

namespace meshc {

enum class TextureEncoding { automatic, dxt1, dxt5, uncompressed };

/// Which way a normal leans where its map's green is high.
enum class NormalGreen {
    down, ///< Towards the bottom of the image, as is usual with Direct3D.
    up,   ///< Towards the top, as with OpenGL and glTF.
};

} // namespace meshc
