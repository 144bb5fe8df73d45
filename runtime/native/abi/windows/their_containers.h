// Visual C++ 2017's containers, as far as we use them. Each has its fields in their order.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

namespace theirs {

// Either side may free what the other has allocated. A large block is aligned, and has the address
// of the whole allocation just before it.
template <class T> struct Allocator {
    using value_type = T;
    static constexpr size_t LARGE = 4096;
    static constexpr size_t ALIGNMENT = 32;

    Allocator() = default;
    template <class Other> Allocator(const Allocator<Other> &) {}
    bool operator==(const Allocator &) const { return true; }
    bool operator!=(const Allocator &) const { return false; }

    T *allocate(size_t count)
    {
        size_t size = count * sizeof(T);
        if (size < LARGE)
            return static_cast<T *>(operator new(size));
        size_t more = sizeof(void *) + ALIGNMENT - 1;
        char *whole = static_cast<char *>(operator new(size + more));
        char *block = whole + more - reinterpret_cast<uintptr_t>(whole + more) % ALIGNMENT;
        reinterpret_cast<void **>(block)[-1] = whole;
        return reinterpret_cast<T *>(block);
    }

    void deallocate(T *block, size_t count)
    {
        void *start = static_cast<void *>(block);
        operator delete(count * sizeof(T) < LARGE ? start : static_cast<void **>(start)[-1]);
    }
};

class Bits {
    std::vector<uint32_t, Allocator<uint32_t>> words;
    size_t count;

public:
    size_t size() const { return count; }
    bool operator[](size_t i) const { return (words[i / 32] >> (i % 32) & 1) != 0; }
};

// LLVM's own vector has the same three pointers.
template <class T>
using vector = std::conditional_t<std::is_same_v<T, bool>, Bits, std::vector<T, Allocator<T>>>;

// A short one holds its letters itself.
class wstring {
    static constexpr size_t SHORT = 7;

    union Letters {
        wchar_t inside[SHORT + 1];
        wchar_t *outside;
    } letters{};
    size_t length = 0;
    size_t capacity = SHORT;

public:
    wstring(const wchar_t *text) : length(std::wstring_view(text).size())
    {
        capacity = std::max(length, SHORT);
        if (capacity > SHORT)
            letters.outside = Allocator<wchar_t>().allocate(capacity + 1);
        std::copy_n(text, length + 1, const_cast<wchar_t *>(c_str()));
    }

    wstring(wstring &&other) noexcept
        : letters(std::exchange(other.letters, {})), length(std::exchange(other.length, 0)),
          capacity(std::exchange(other.capacity, SHORT))
    {
    }

    ~wstring()
    {
        if (capacity > SHORT)
            Allocator<wchar_t>().deallocate(letters.outside, capacity + 1);
    }

    const wchar_t *c_str() const { return capacity > SHORT ? letters.outside : letters.inside; }
    operator std::wstring_view() const { return {c_str(), length}; }
};

// It goes from node to node of a map, in the way that the node knows.
template <class Node> struct Walker {
    using iterator_category = std::input_iterator_tag;
    using value_type = decltype(Node::entry);
    using difference_type = ptrdiff_t;
    using pointer = value_type *;
    using reference = value_type &;

    Node *node;

    reference operator*() const { return node->entry; }
    pointer operator->() const { return &node->entry; }
    bool operator==(const Walker &other) const { return node == other.node; }
    bool operator!=(const Walker &other) const { return node != other.node; }

    Walker &operator++()
    {
        node = node->next();
        return *this;
    }
};

// A tree. Its head stands for the end and for each missing child, and has the first node on its
// left.
template <class Key, class Value> class map {
    struct Node {
        Node *left;
        Node *parent;
        Node *right;
        bool is_black;
        bool is_head;
        std::pair<const Key, Value> entry;

        Node *next()
        {
            Node *found = this;
            if (right->is_head) {
                while (!found->parent->is_head && found == found->parent->right)
                    found = found->parent;
                return found->parent;
            }
            for (found = right; !found->left->is_head;)
                found = found->left;
            return found;
        }
    };

    Node *head;
    size_t count;

public:
    Walker<Node> end() const { return {head}; }

    Walker<Node> upper_bound(const Key &key) const
    {
        Node *found = head;
        for (Node *node = head->parent; !node->is_head;) {
            found = key < node->entry.first ? node : found;
            node = key < node->entry.first ? node->left : node->right;
        }
        return {found};
    }
};

// All its entries are in one ring. These are only the first of its fields.
template <class Key, class Value> class unordered_map {
    struct Node {
        Node *after;
        Node *before;
        std::pair<const Key, Value> entry;

        Node *next() { return after; }
    };

    float most_load;
    Node *head;

public:
    Walker<Node> begin() const { return {head->after}; }
    Walker<Node> end() const { return {head}; }
};

} // namespace theirs
