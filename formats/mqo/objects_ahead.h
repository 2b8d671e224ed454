#pragma once

#include "formats/mqo/document.h"

#include <map>

namespace meshc::mqo {

/// Reads the next few megabytes of objects ahead, on all threads. It only guesses where objects start, and keeps only
/// those that need no message. So the document means the same with it as without.
class ObjectsAhead {
public:
    /// As `read_object_block`, if that block was read ahead. Otherwise the scanner stays before the `{`.
    std::optional<ObjectBlock> take(Scanner& scanner);

private:
    struct ReadBlock {
        ObjectBlock block;
        std::size_t size; ///< Of its text.
    };

    void read_ahead(std::string_view text);

    const char* searched_to_ = nullptr;
    std::map<const char*, std::optional<ReadBlock>> blocks_; ///< By the place of the `{`.
};

} // namespace meshc::mqo
