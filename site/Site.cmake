# The web page's files. Its scripts are joined into one, since a page opened from a file cannot load modules.
set(web "${CMAKE_CURRENT_LIST_DIR}/web")
set(scripts dom.js data.js assembly.js search.js rows.js form.js grid.js chart.js core.js kernels.js home.js main.js)
list(TRANSFORM scripts PREPEND "${web}/")
set(joined "${CMAKE_CURRENT_BINARY_DIR}/page.js")
add_custom_command(OUTPUT "${joined}" COMMAND "${CMAKE_COMMAND}" -E cat ${scripts} > "${joined}" DEPENDS ${scripts})
perfdb_embed(libperfdb site_script "${joined}")
perfdb_embed(libperfdb site_page "${web}/index.html")
perfdb_embed(libperfdb site_style "${web}/style.css")
