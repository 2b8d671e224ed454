#include "formats/mqo/mqo.h"

#include "formats/mqo/archive.h"

namespace meshc::mqo {
namespace {

/// Gives the document, and makes the other entries its side files.
FileContents open_archive(FileContents file, const std::string& encoding, SideFiles& side_files) {
    const auto archive = std::make_shared<const Archive>(std::move(file), encoding);
    const Index document = archive->find_document();
    const std::string& document_name = archive->names()[document];
    const std::string document_folder = document_name.substr(0, document_name.rfind('/') + 1);
    for (Index entry = 0; entry < archive->names().size(); ++entry) {
        std::string name = archive->names()[entry];
        if (name.starts_with(document_folder))
            name.erase(0, document_folder.size());
        side_files.add_archived(name, [archive, entry] { return archive->read(entry); });
    }
    return archive->read(document);
}

} // namespace

Scene import_model(const ImportRequest& request) {
    const std::string encoding = request.encoding.empty() ? "CP932" : request.encoding;
    FileContents document = request.contents;
    if (extension_of(to_path(request.name)) == ".mqoz")
        document = open_archive(request.contents, encoding, request.side_files);
    return parse(document.bytes, encoding, request.side_files, request.diagnostics);
}

} // namespace meshc::mqo
