// Tools that observe what code does to a real device: its calls, the states that it leaves, and its allocations.
#pragma once

#include <d3d9.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace meshc::testing {

/// Counts the calls to a device for as long as it lives, whoever makes them: it replaces the device's table of virtual
/// functions. Only one may exist at a time. IUnknown's methods and Direct3D's calls to itself are not counted, nor are
/// the methods of other objects, such as a buffer's Lock.
class WatchedDevice {
public:
    enum class Kind {
        ordinary,
        pure, ///< Fails the Get* calls that Microsoft lists as disabled by D3DCREATE_PUREDEVICE. Wine ignores the flag.
    };

    explicit WatchedDevice(IDirect3DDevice9& device, Kind kind = Kind::ordinary);
    ~WatchedDevice();
    WatchedDevice(const WatchedDevice&) = delete;
    WatchedDevice& operator=(const WatchedDevice&) = delete;

    /// The calls to methods whose names start with `prefix`, such as "SetRenderState"; by default, all calls.
    std::size_t calls(std::string_view prefix = "") const;
    std::size_t draw_calls() const { return calls("Draw"); }
    std::size_t create_calls() const { return calls("Create"); }
    /// The calls that failed because the device acts as a pure one.
    std::size_t refused_calls() const;
    void reset_counts();

private:
    IDirect3DDevice9& device_;
};

/// Every state that a device can report. Objects are compared by address, and are not kept alive.
struct Snapshot {
    struct State {
        std::string name;
        std::string bytes;
    };
    std::vector<State> states;

    /// The name of the first state that differs, such as "render state 22"; empty if none does.
    std::string first_difference(const Snapshot& other) const;
};

/// The device must not be acting as a pure one. A light that was never set reads as Direct3D's default one, disabled,
/// which is how it behaves.
Snapshot snapshot(IDirect3DDevice9& device);

/// How often the program has called operator new. Direct3D's own allocations are not among them.
std::size_t allocation_count();

} // namespace meshc::testing
