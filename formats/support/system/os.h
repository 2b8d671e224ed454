// The process, its memory and text encodings. disk.h, console.h and worker.h have the other calls to the system.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace meshc::os {

/// The command line as UTF-8, with the program's name first. Also makes a write past a limit on file size fail, where
/// it would end the program.
std::vector<std::string> start_program(int argc, char** argv);

/// Cores that this process may run on.
unsigned core_count();

/// The file of the running program, or nothing where the system does not say.
std::filesystem::path program_path();

/// Memory for a large array, in huge pages where the system has them. Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void free_pages(void* memory, std::size_t bytes) noexcept;

/// Whether `decode_text` knows an encoding by this name, such as CP932, UTF-8 or UTF-16LE.
bool knows_encoding(const std::string& encoding);

/// The bytes as UTF-8, or nothing if they are not text in that encoding.
std::optional<std::string> decode_text(std::string_view bytes, const std::string& encoding);

} // namespace meshc::os
