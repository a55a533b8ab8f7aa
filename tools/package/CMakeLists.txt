# What find_package(Ingot) reads. The build tree is laid out as an installation
# is, so it serves as one.
set(package_dir share/cmake/Ingot)
set(staged ${PROJECT_BINARY_DIR}/${package_dir})
foreach(file IngotAddModel.cmake IngotConfig.cmake IngotToolchain.cmake)
  configure_file(${file} ${staged}/${file} COPYONLY)
endforeach()
# A release keeps what earlier ones offered, and serves any target's build.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${staged}/IngotConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${staged}/ DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/ingot
        RENAME copyright)
# The notices of what is compiled into the program, where the system has them.
foreach(package libflatbuffers-dev libprotozero-dev libzstd-dev llvm-22-dev
                zlib1g-dev)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
          DESTINATION share/doc/ingot/notices RENAME ${package})
endforeach()

# What `cpack` makes a Debian package from.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME ingot)
set(CPACK_PACKAGE_CONTACT "The Ingot authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ahead-of-time compiler for trained models")
set(CPACK_PACKAGE_DESCRIPTION
    "Ingot compiles an ONNX, TFLite or TOSA model into one object file and one
C header. This package has its command, Python module and CMake package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "cmake, g++, python3 (>= 3.11), python3-numpy (>= 1:1.23), qemu-user")
include(CPack)
