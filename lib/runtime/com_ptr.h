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

/// Pass it as the `Interface**` argument of a call that returns an object: `device.GetDirect3D(Receive(owner))`.
/// The owner gets the object only at the end of the full expression, so do not use the owner within it.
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
