#include "formats/support/system/disk.h"

#include "formats/support/system/windows_calls.h"

#include <atomic>
#include <cstring>

namespace meshc {

Path to_path(std::string_view utf8) {
    return os::to_utf16(utf8);
}

std::string to_text(const Path& path) {
    std::string text;
    for (const char letter : os::from_utf16(path.native())) {
        const bool is_slash = letter == '/' || letter == '\\';
        const bool is_repeated = is_slash && text.size() > 1 && text.back() == '/';
        if (!is_repeated)
            text += is_slash ? '/' : letter;
    }
    return text;
}

} // namespace meshc

namespace meshc::os {
namespace {

/// A virus scanner, a viewer or another build holds a file for a moment, and an editor holds it while it saves.
constexpr int max_attempts = 100;
constexpr DWORD milliseconds_between_attempts = 20;

/// Null if it fails, with the reason in `GetLastError`.
Handle try_open(const std::wstring& path, DWORD access, DWORD disposition = OPEN_EXISTING) {
    constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    const DWORD flags = access == FILE_READ_ATTRIBUTES ? FILE_FLAG_BACKUP_SEMANTICS : 0; // It allows a folder.
    HANDLE file = CreateFileW(path.c_str(), access, share_all, nullptr, disposition, flags, nullptr);
    const bool failed = file == INVALID_HANDLE_VALUE; // NOLINT(performance-no-int-to-ptr): the system's macro
    return {failed ? nullptr : file, CloseHandle};
}

Handle open_for_reading(const Path& path) {
    for (int attempt = 1;; ++attempt) {
        if (Handle file = try_open(extended_path(path), GENERIC_READ))
            return file;
        if (GetLastError() != ERROR_SHARING_VIOLATION || attempt == max_attempts)
            throw_last_error();
        Sleep(milliseconds_between_attempts);
    }
}

/// A `FILETIME` counts ticks of 100 nanoseconds from the start of 1601.
std::chrono::system_clock::time_point to_system_time(FILETIME time) {
    using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    constexpr std::chrono::seconds from_1601_to_1970(11'644'473'600);
    const Ticks since_1601((std::int64_t{time.dwHighDateTime} << 32) | time.dwLowDateTime);
    return std::chrono::system_clock::time_point(since_1601 - from_1601_to_1970);
}

/// Of either of the two structs that have these fields.
template <class Information>
FileStatus to_status(const Information& information) {
    const bool is_folder = (information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    return {.kind = is_folder ? FileKind::folder : FileKind::file,
            .size = (std::uint64_t{information.nFileSizeHigh} << 32) | information.nFileSizeLow,
            .write_time = to_system_time(information.ftLastWriteTime)};
}

using Search = std::unique_ptr<void, decltype(&FindClose)>;

/// Null if it fails, with the reason in `GetLastError`.
Search find_first(const Path& pattern, WIN32_FIND_DATAW& found) {
    HANDLE search = FindFirstFileW(extended_path(pattern).c_str(), &found);
    const bool failed = search == INVALID_HANDLE_VALUE; // NOLINT(performance-no-int-to-ptr): the system's macro
    return {failed ? nullptr : search, FindClose};
}

/// Other reparse points, such as OneDrive's, are ordinary files and folders.
bool is_link(const WIN32_FIND_DATAW& found) {
    const bool has_tag = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
    return has_tag && IsReparseTagNameSurrogate(found.dwReserved0);
}

FolderEntry to_entry(const WIN32_FIND_DATAW& found) {
    constexpr DWORD protection = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM;
    return {.name = found.cFileName,
            .is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0,
            .is_link = is_link(found),
            .is_protected = (found.dwFileAttributes & protection) == protection};
}

/// A name in the same folder that no other thread or process uses.
Path temporary_path_beside(const Path& path) {
    static std::atomic<unsigned> next_serial = 0;
    const unsigned serial = next_serial++;
    const std::string name = ".meshc-" + std::to_string(GetCurrentProcessId()) + "-" + std::to_string(serial) + ".tmp";
    return path.parent_path() / name;
}

bool set_deleted_on_close(const Handle& file, bool is_deleted) {
    FILE_DISPOSITION_INFO disposition{is_deleted};
    return SetFileInformationByHandle(file.get(), FileDispositionInfo, &disposition, sizeof disposition);
}

bool is_on_local_disk(const Path& path) {
    const std::wstring root = full_path_name(path).substr(0, 3);
    return root.ends_with(L":\\") && GetDriveTypeW(root.c_str()) == DRIVE_FIXED;
}

/// The file is marked for deletion until it is complete, so that a killed process leaves no partial file. Some
/// network drives refuse writes to a file with that mark.
void write_new_file(const Path& path, std::string_view contents) {
    const Handle file = try_open(extended_path(path), GENERIC_WRITE | DELETE, CREATE_ALWAYS);
    if (!file)
        throw_last_error();
    const bool is_marked = is_on_local_disk(path) && set_deleted_on_close(file, true);
    if (!transfer_all(file.get(), contents.data(), contents.size(), WriteFile))
        throw_last_error();
    if (is_marked && !set_deleted_on_close(file, false))
        throw_last_error();
}

/// Each lock is one byte of the file, which need not be that long. Offsets are signed.
OVERLAPPED place_of_lock(std::uint64_t number) {
    const std::uint64_t offset = number % INT64_MAX;
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    return place;
}

/// Windows denies access to a file that anyone has open. That is worth waiting for, unlike its other reasons.
void rename_over(const std::wstring& from, const std::wstring& to) {
    for (int attempt = 1; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING); ++attempt) {
        const DWORD error = GetLastError();
        const DWORD attributes = GetFileAttributesW(to.c_str());
        const bool can_never_be_replaced = attributes != INVALID_FILE_ATTRIBUTES &&
                                           (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) != 0;
        if (can_never_be_replaced || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
            throw std::system_error(windows_error(error));
        if (attempt == max_attempts) {
            const bool is_forbidden = !try_open(to, DELETE) && GetLastError() == ERROR_ACCESS_DENIED;
            throw std::system_error(windows_error(is_forbidden ? ERROR_ACCESS_DENIED : ERROR_SHARING_VIOLATION));
        }
        Sleep(milliseconds_between_attempts);
    }
}

} // namespace

// Without a flag for linguistic casing, this follows the file system's rules.
std::string comparable_name(std::string_view name) {
    std::wstring wide = to_utf16(name);
    const int size = static_cast<int>(wide.size());
    LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, wide.data(), size, wide.data(), size, nullptr, nullptr, 0);
    return from_utf16(wide);
}

Path absolute_path(const Path& path) {
    return full_path_name(path);
}

Path resolved_path(const Path& absolute) {
    const Handle file = try_open(extended_path(absolute), FILE_READ_ATTRIBUTES);
    if (!file)
        return absolute.has_relative_path() ? resolved_path(absolute.parent_path()) / absolute.filename() : absolute;
    std::wstring name(GetFinalPathNameByHandleW(file.get(), nullptr, 0, 0), L'\0');
    name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), static_cast<DWORD>(name.size()), 0));
    return name.empty() ? absolute : Path(name);
}

Path name_on_disk(const Path& path) {
    WIN32_FIND_DATAW found{};
    return find_first(path, found) ? Path(found.cFileName) : path.filename();
}

FileStatus status_of(const Path& path) {
    const std::wstring name = extended_path(path);
    if (name.starts_with(LR"(\\.\)")) // Such as NUL or CON.
        return {.kind = FileKind::other};
    WIN32_FILE_ATTRIBUTE_DATA attributes{};
    if (!GetFileAttributesExW(name.c_str(), GetFileExInfoStandard, &attributes))
        return {.error = windows_error(GetLastError())};
    if ((attributes.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0)
        return to_status(attributes);

    // Those were the link's own attributes.
    const Handle target = try_open(name, FILE_READ_ATTRIBUTES);
    BY_HANDLE_FILE_INFORMATION information{};
    if (!target || !GetFileInformationByHandle(target.get(), &information))
        return {.error = windows_error(GetLastError())};
    return to_status(information);
}

// The older index of 64 bits is not unique on ReFS.
std::optional<FileId> id_of(const Path& path) {
    const Handle file = try_open(extended_path(path), FILE_READ_ATTRIBUTES);
    FILE_ID_INFO information{};
    if (!file || !GetFileInformationByHandleEx(file.get(), FileIdInfo, &information, sizeof information))
        return std::nullopt;
    FileId id{information.VolumeSerialNumber};
    std::memcpy(&id[1], &information.FileId, sizeof information.FileId);
    // All zeros or all ones mean that the file system has no unique number to give.
    if (id[1] == id[2] && (id[1] == 0 || id[1] == UINT64_MAX))
        return std::nullopt;
    return id;
}

std::vector<FolderEntry> list_folder(const Path& folder) {
    std::vector<FolderEntry> entries;
    WIN32_FIND_DATAW found{};
    const Search search = find_first(folder / L"*", found);
    if (!search && GetLastError() == ERROR_FILE_NOT_FOUND) // An empty drive has not even `.`.
        return entries;
    if (!search)
        throw_last_error();
    do {
        const std::wstring_view name = found.cFileName;
        if (name != L"." && name != L"..")
            entries.push_back(to_entry(found));
    } while (FindNextFileW(search.get(), &found));
    if (GetLastError() != ERROR_NO_MORE_FILES)
        throw_last_error();
    return entries;
}

void make_folder(const Path& folder) {
    if (status_of(folder).kind == FileKind::folder)
        return;
    if (folder.has_relative_path() && folder.has_parent_path())
        make_folder(folder.parent_path());
    if (CreateDirectoryW(extended_path(folder).c_str(), nullptr))
        return;
    const DWORD error = GetLastError();
    if (status_of(folder).kind != FileKind::folder) // Another worker may have made it.
        throw std::system_error(windows_error(error));
}

struct InputFile::Native {
    Handle handle;
};

InputFile::InputFile(const Path& path) : native_(std::make_unique<Native>(Native{open_for_reading(path)})) {}

InputFile::~InputFile() = default;

std::size_t InputFile::read_at(std::uint64_t offset, unsigned char* bytes, std::size_t size) const {
    std::size_t done = 0;
    while (done < size) {
        // On a synchronous handle this only gives the position. A read from the end or past it then fails with
        // ERROR_HANDLE_EOF.
        OVERLAPPED position{};
        position.Offset = static_cast<DWORD>(offset + done);
        position.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
        const auto wanted = static_cast<DWORD>(std::min(size - done, max_transfer_bytes));
        DWORD count = 0;
        const BOOL succeeded = ReadFile(native_->handle.get(), bytes + done, wanted, &count, &position);
        if (!succeeded && GetLastError() != ERROR_HANDLE_EOF)
            throw_last_error();
        if (!succeeded || count == 0)
            break;
        done += count;
    }
    return done;
}

struct LockFile::Native {
    Handle handle;
};

LockFile::LockFile(const Path& path) {
    Handle handle = try_open(extended_path(path), GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
    if (!handle)
        throw_last_error();
    native_ = std::make_unique<Native>(Native{std::move(handle)});
}

LockFile::~LockFile() = default;

bool LockFile::try_lock(std::uint64_t number) {
    OVERLAPPED place = place_of_lock(number);
    if (LockFileEx(native_->handle.get(), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place))
        return true;
    if (GetLastError() != ERROR_LOCK_VIOLATION)
        throw_last_error();
    return false;
}

void LockFile::unlock(std::uint64_t number) {
    OVERLAPPED place = place_of_lock(number);
    UnlockFileEx(native_->handle.get(), 0, 1, 0, &place);
}

void try_remove_file(const Path& path) {
    DeleteFileW(extended_path(path).c_str());
}

void try_remove_folder(const Path& path) {
    RemoveDirectoryW(extended_path(path).c_str());
}

std::shared_ptr<const char> map_file(const Path& /*path*/, std::size_t /*size*/) {
    return nullptr;
}

void replace_file(const Path& path, std::string_view contents) {
    const Path temporary = temporary_path_beside(path);
    try {
        write_new_file(temporary, contents);
        rename_over(extended_path(temporary), extended_path(path));
    } catch (const std::system_error&) {
        DeleteFileW(extended_path(temporary).c_str());
        throw;
    }
}

} // namespace meshc::os
