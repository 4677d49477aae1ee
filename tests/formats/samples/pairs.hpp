// The first layout: each value has its name beside it.
namespace clblast {

const Database::DatabaseEntry Database::XgemvSingle = {
  "Xgemv", Precision::kSingle, {
    { // A comment with a brace {
      kDeviceTypeGPU, "NVIDIA", {
        { "GeForce One",  { {"WGS1",64}, {"WPT1",1}, {"VW2",2}, {"WGS2",128} } },
        { "GeForce \"Two\", // Ti", { {"WGS1",32}, {"WPT1",4} } },
        { "default",      { {"WGS1",256}, {"WPT1",2} } },
      }
    },
    { /* Default */
      kDeviceTypeAll, "default", {
        { "default",      { {"WGS1",16}, {"WPT1",1} } },
      }
    },
  }
};

} // namespace clblast
