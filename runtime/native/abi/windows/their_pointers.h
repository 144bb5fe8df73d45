// Visual C++ 2017's shared pointers, as far as we use them.
#pragma once
#include <atomic>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace theirs {

// What the pointers to one object share. The virtual methods are in Microsoft's order.
struct Counts {
    virtual void destroy_the_object() = 0;
    virtual void destroy_itself() { delete this; }
    virtual ~Counts() = default;
    virtual void *deleter_if(const std::type_info &type) = 0;

    std::atomic<uint32_t> owners{1};
    std::atomic<uint32_t> watchers{1}; // all the owners count as one

    void drop_watcher()
    {
        if (--watchers == 0)
            destroy_itself();
    }

    void drop_owner()
    {
        if (--owners == 0) {
            destroy_the_object();
            drop_watcher();
        }
    }

    bool add_owner_if_alive()
    {
        uint32_t seen = owners;
        while (seen != 0 && !owners.compare_exchange_weak(seen, seen + 1)) {
        }
        return seen != 0;
    }
};

template <class T, class Deleter> struct OwnCounts final : Counts {
    T *object;
    Deleter deleter;

    OwnCounts(T *object, Deleter deleter) : object(object), deleter(deleter) {}
    void destroy_the_object() override { deleter(object); }

    void *deleter_if(const std::type_info &type) override
    {
        return &type == &typeid(Deleter) ? &deleter : nullptr;
    }
};

template <class T> class shared_ptr {
public:
    T *object = nullptr;
    Counts *counts = nullptr;

    shared_ptr(std::nullptr_t = nullptr) {}
    shared_ptr(const shared_ptr &other) : object(other.object), counts(other.shared()) {}
    shared_ptr(shared_ptr &&other) noexcept { swap(other); }

    template <class Other>
    shared_ptr(const shared_ptr<Other> &other) : object(other.object), counts(other.shared())
    {
    }

    template <class Other, class Deleter>
    shared_ptr(Other *owned, Deleter deleter)
        : object(owned), counts(new OwnCounts<Other, Deleter>(owned, deleter))
    {
    }

    template <class Other>
    shared_ptr(std::unique_ptr<Other> owned) : shared_ptr(owned.release(), owned.get_deleter())
    {
    }

    ~shared_ptr()
    {
        if (counts)
            counts->drop_owner();
    }

    shared_ptr &operator=(shared_ptr other) noexcept
    {
        swap(other);
        return *this;
    }

    void swap(shared_ptr &other) noexcept
    {
        std::swap(object, other.object);
        std::swap(counts, other.counts);
    }

    // Counts one more owner.
    Counts *shared() const
    {
        if (counts)
            counts->owners++;
        return counts;
    }

    T *get() const { return object; }
    T *operator->() const { return object; }
    std::add_lvalue_reference_t<T> operator*() const { return *object; }
    explicit operator bool() const { return object != nullptr; }
    bool operator==(const shared_ptr &other) const { return object == other.object; }
    bool operator!=(const shared_ptr &other) const { return object != other.object; }
};

template <class Deleter, class T> Deleter *get_deleter(const shared_ptr<T> &pointer)
{
    void *found = pointer.counts ? pointer.counts->deleter_if(typeid(Deleter)) : nullptr;
    return static_cast<Deleter *>(found);
}

template <class T> class weak_ptr {
    T *object;
    Counts *counts;

public:
    weak_ptr(const shared_ptr<T> &owner) : object(owner.object), counts(owner.counts)
    {
        counts->watchers++;
    }

    weak_ptr(const weak_ptr &other) : object(other.object), counts(other.counts)
    {
        counts->watchers++;
    }

    ~weak_ptr() { counts->drop_watcher(); }

    weak_ptr &operator=(weak_ptr other)
    {
        std::swap(object, other.object);
        std::swap(counts, other.counts);
        return *this;
    }

    bool expired() const { return counts->owners == 0; }

    shared_ptr<T> lock() const
    {
        shared_ptr<T> owner;
        if (counts->add_owner_if_alive()) {
            owner.object = object;
            owner.counts = counts;
        }
        return owner;
    }
};

} // namespace theirs
