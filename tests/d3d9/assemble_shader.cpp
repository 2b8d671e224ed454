// Assembles a shader in the current folder into a header:
//
//     assemble_shader SOURCE NAME [MACRO...] > NAME.h
#include <d3dx9.h>
#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <vector>

int main(int count, char** arguments) {
    if (count < 3) {
        std::fputs("usage: assemble_shader SOURCE NAME [MACRO...]\n", stderr);
        return 2;
    }
    const char* source = arguments[1];
    std::vector<D3DXMACRO> macros;
    for (int index = 3; index < count; ++index)
        macros.push_back({arguments[index], "1"});
    macros.push_back({nullptr, nullptr});

    ID3DXBuffer* shader = nullptr;
    ID3DXBuffer* messages = nullptr;
    if (FAILED(D3DXAssembleShaderFromFileA(source, macros.data(), nullptr, 0, &shader, &messages))) {
        const char* reason = messages != nullptr ? static_cast<const char*>(messages->GetBufferPointer()) : "";
        std::fprintf(stderr, "cannot assemble %s\n%s", source, reason);
        return 1;
    }
    _setmode(_fileno(stdout), _O_BINARY);
    std::printf("// Made from %s by ./dev shaders.\n#pragma once\n\n#include <d3d9.h>\n\n// clang-format off\n"
                "namespace meshc::runtime::detail {\ninline constexpr DWORD %s_shader[] = {",
                source, arguments[2]);
    const auto* tokens = static_cast<const DWORD*>(shader->GetBufferPointer());
    for (DWORD at = 0; at < shader->GetBufferSize() / sizeof(DWORD); ++at)
        std::printf("%s0x%08lX,", at % 9 == 0 ? "\n    " : " ", tokens[at]);
    std::printf("\n};\n} // namespace meshc::runtime::detail\n");
    return 0;
}
