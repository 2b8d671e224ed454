#pragma once

#include <memory>

namespace meshc::runtime {

struct ComRelease {
    template <class Interface>
    void operator()(Interface* object) const {
        object->Release();
    }
};

/// Owns one reference to a COM object.
template <class Interface>
using ComPtr = std::unique_ptr<Interface, ComRelease>;

/// Stands for the `Interface**` argument of a call that makes an object: `device.GetDirect3D(Receive(owner))`.
/// The owner has the object once the whole statement has run.
template <class Interface>
class Receive {
public:
    explicit Receive(ComPtr<Interface>& owner) : owner_(owner) {}
    Receive(const Receive&) = delete;
    Receive& operator=(const Receive&) = delete;
    ~Receive() { owner_.reset(object_); }

    operator Interface**() { return &object_; }
    operator void**() { return reinterpret_cast<void**>(&object_); }

private:
    ComPtr<Interface>& owner_;
    Interface* object_ = nullptr;
};

} // namespace meshc::runtime
