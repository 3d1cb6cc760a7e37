# What cpack makes: an archive that unpacks anywhere, and a .deb.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME shoal-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Shoal authors")
set(CPACK_PACKAGE_DESCRIPTION "Libraries, headers and the shoal command. Kernels are compiled at run time by NVRTC.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
# Without the SUNDIALS binding and the command's MPI module, which fit only what they were built with.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# NVRTC has many package names, and may come from a wheel. The host back end needs the compiler.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libnvrtc13 | libnvrtc12 | cuda-toolkit, g++")

include(CPack)
