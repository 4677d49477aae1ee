// The present layout: values by position, and devices by architecture.
#include "database/kernels/xdot/xdot.hpp"
namespace clblast {
namespace database {

extern const DatabaseEntry XdotHalf;

const DatabaseEntry XdotComplexDouble = {
  "Xdot", Precision::kComplexDouble, {"WGS1", "WGS2"}, {
    {
      kDeviceTypeGPU, "AMD", {
        { "gfx1:xnack-", {
          { Name{"AMD Radeon One           "}, Params{ 128, 0, 0, 0 } },
          { kDeviceNameDefault               , Params{ 64, 32, 0, 0 } },
        } },
        { "default", {
          { kDeviceNameDefault               , Params{ 256, 32, 0, 0 } },
        } },
      }
    },
    {
      kDeviceTypeAccelerator, "Intel", {
        { "default", {
          { Name{"Intel(R) Card            "}, Params{ 512, 64, 0, 0 } },
        } },
      }
    },
  }
};

} // namespace database
} // namespace clblast
