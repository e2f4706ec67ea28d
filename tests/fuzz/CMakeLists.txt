# Only the parsers and what they call, since optimised and instrumented code is slow to compile.
set(parsers
    base/sha256 base/stored_json base/text base/version bundle/legacy_features bundle/manifest host/distribution
    icd/icd_text ops/switch/step os/descriptor os/files packages/apt_output packages/dnf_output store/generation store/state)
list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/src/recipe/*.cpp)

add_executable(fuzzer ${parsers} ${sources})
target_link_libraries(fuzzer PRIVATE common sanitizers embedded_data OpenSSL::Crypto tomlplusplus::tomlplusplus)
target_compile_options(fuzzer PRIVATE -O1 -fsanitize=fuzzer)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
