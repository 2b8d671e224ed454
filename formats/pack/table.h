// A read-only view of a pack's records that works with the standard algorithms. Standard C++17.
#pragma once

#include "formats/pack/records.h"

#include <cassert>
#include <iterator>
#include <string_view> // Declares the range traits at the end of this file, and compiles far faster than <ranges>.

namespace meshc::pack {

/// A random-access view of records. It owns nothing: its iterators and references stay valid for as long as the pack's
/// bytes do, even if the table itself was a temporary.
///
/// The records are not a plain array of `T`, because a later minor version of the format may make them longer.
template <class T>
class Table {
public:
    class Iterator {
    public:
        using iterator_category = std::random_access_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = const T*;
        using reference = const T&;

        Iterator() = default;
        Iterator(const unsigned char* record, std::size_t stride)
            : record_(record), stride_(static_cast<difference_type>(stride)) {}

        const T& operator*() const { return *reinterpret_cast<const T*>(record_); }
        const T* operator->() const { return reinterpret_cast<const T*>(record_); }
        const T& operator[](difference_type offset) const { return *(*this + offset); }

        Iterator& operator+=(difference_type offset) {
            record_ += offset * stride_;
            return *this;
        }
        Iterator& operator-=(difference_type offset) { return *this += -offset; }
        Iterator& operator++() { return *this += 1; }
        Iterator& operator--() { return *this -= 1; }

        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }

        Iterator operator--(int) {
            const Iterator before = *this;
            --*this;
            return before;
        }

        friend Iterator operator+(Iterator start, difference_type offset) { return start += offset; }
        friend Iterator operator+(difference_type offset, Iterator start) { return start += offset; }
        friend Iterator operator-(Iterator start, difference_type offset) { return start -= offset; }
        difference_type operator-(const Iterator& other) const { return (record_ - other.record_) / stride_; }

        bool operator==(const Iterator& other) const { return record_ == other.record_; }
        bool operator!=(const Iterator& other) const { return record_ != other.record_; }
        bool operator<(const Iterator& other) const { return record_ < other.record_; }
        bool operator>(const Iterator& other) const { return record_ > other.record_; }
        bool operator<=(const Iterator& other) const { return record_ <= other.record_; }
        bool operator>=(const Iterator& other) const { return record_ >= other.record_; }

    private:
        const unsigned char* record_ = nullptr;
        difference_type stride_ = sizeof(T);
    };

    using value_type = T;
    using size_type = std::uint32_t;
    using difference_type = std::ptrdiff_t;
    using reference = const T&;
    using const_reference = const T&;
    using pointer = const T*;
    using const_pointer = const T*;
    using iterator = Iterator;
    using const_iterator = Iterator;
    using reverse_iterator = std::reverse_iterator<Iterator>;
    using const_reverse_iterator = std::reverse_iterator<Iterator>;

    Table() = default;
    /// `stride` is the number of bytes from one record to the next.
    Table(const unsigned char* first, std::uint32_t count, std::size_t stride)
        : first_(first), count_(count), stride_(stride) {}

    std::uint32_t size() const { return count_; }
    bool empty() const { return count_ == 0; }
    /// Whether it points at a section, even an empty one.
    bool is_set() const { return first_ != nullptr; }
    /// Whether all of `range` lies inside the table.
    bool holds(Range range) const { return range.first <= count_ && range.count <= count_ - range.first; }

    Iterator begin() const { return {first_, stride_}; }
    Iterator end() const { return {address_of(count_), stride_}; }
    Iterator cbegin() const { return begin(); }
    Iterator cend() const { return end(); }
    reverse_iterator rbegin() const { return reverse_iterator(end()); }
    reverse_iterator rend() const { return reverse_iterator(begin()); }
    reverse_iterator crbegin() const { return rbegin(); }
    reverse_iterator crend() const { return rend(); }

    const T& front() const {
        assert(!empty());
        return *begin();
    }

    const T& back() const {
        assert(!empty());
        return (*this)[count_ - 1];
    }

    const T& operator[](std::uint32_t index) const {
        // `size()` itself is allowed, for the address of the end and for the terminator of a declaration's elements.
        assert(index <= count_);
        return *reinterpret_cast<const T*>(address_of(index));
    }

    /// The index of one of the table's own records.
    std::uint32_t index_of(const T& record) const {
        const auto offset = static_cast<std::size_t>(reinterpret_cast<const unsigned char*>(&record) - first_);
        assert(offset < count_ * stride_);
        return static_cast<std::uint32_t>(offset / stride_);
    }

    /// The records of a range, as a table of their own.
    Table operator[](Range range) const {
        assert(range.count == 0 || holds(range));
        return {address_of(range.first), range.count, stride_};
    }

private:
    const unsigned char* address_of(std::uint32_t index) const { return first_ + index * stride_; }

    const unsigned char* first_ = nullptr;
    std::uint32_t count_ = 0;
    std::size_t stride_ = sizeof(T);
};

} // namespace meshc::pack

#ifdef __cpp_lib_ranges
namespace std::ranges {

template <class T>
inline constexpr bool enable_borrowed_range<meshc::pack::Table<T>> = true;

template <class T>
inline constexpr bool enable_view<meshc::pack::Table<T>> = true;

} // namespace std::ranges
#endif
