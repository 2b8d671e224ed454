// Assembles model.vsh, which must be in the current folder, into a header:
//
//     assemble_shader NAME [MACRO] > NAME.h
#include <d3dx9.h>
#include <fcntl.h>
#include <io.h>

#include <cstdio>

int main(int count, char** arguments) {
    const D3DXMACRO macros[] = {{count > 2 ? arguments[2] : nullptr, "1"}, {nullptr, nullptr}};
    ID3DXBuffer *shader = nullptr, *messages = nullptr;
    if (count < 2 || FAILED(D3DXAssembleShaderFromFileA("model.vsh", macros, nullptr, 0, &shader, &messages))) {
        std::fputs(messages != nullptr ? static_cast<const char*>(messages->GetBufferPointer())
                                       : "cannot assemble model.vsh\n",
                   stderr);
        return 1;
    }
    _setmode(_fileno(stdout), _O_BINARY);
    std::printf("// Made from model.vsh by ./dev shaders.\n#pragma once\n\n#include <d3d9.h>\n\n// clang-format off\n"
                "namespace meshc::runtime {\ninline constexpr DWORD %s_shader[] = {",
                arguments[1]);
    const auto* tokens = static_cast<const DWORD*>(shader->GetBufferPointer());
    for (DWORD at = 0; at < shader->GetBufferSize() / sizeof(DWORD); ++at)
        std::printf("%s0x%08lX,", at % 9 == 0 ? "\n    " : " ", tokens[at]);
    std::printf("\n};\n} // namespace meshc::runtime\n");
    return 0;
}
