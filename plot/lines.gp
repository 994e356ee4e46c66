# Draws a chart of lines with intervals, such as throughput against GOMAXPROCS.
#
#     gnuplot -c plot/lines.gp FOLDER [NAME [svg|png|narrow]] > chart.svg
#
# FOLDER is a results folder, and NAME is that of a file in its charts/data/; the default is overview.

this_script = "lines.gp"
folder = ARGC >= 1 ? ARG1 : "results/latest"
chart_name = ARGC >= 2 ? ARG2 : "overview"
chart_format = ARG3
scripts = ARG0[1:strlen(ARG0) - strlen(this_script)]
load scripts . "style.gp"
panel_height = narrow ? 290 : columns == 1 ? 370 : columns == 2 ? 300 : 262
load scripts . "frame.gp"

set border 1 linecolor rgb faint_ink
set grid ytics linestyle 20
set ytics scale 0
set y2range [0:panel_height / 22.0] # rows for the marks of starved and failed samples
set errorbars 0
eval x_axis
small = columns > 1 || narrow
key_of(line) = key_style[line_key[line]]

do for [p = 1:panels] {
    left = panel_left(p)
    top = panel_top(p)
    if (panel_title[p] ne "") {
        set label shorten(panel_title[p], int(panel_width / 9)) at screen sx(left), sy(top + 14) \
            font bold(13) textcolor rgb ink
        top = top + 18
    }
    set label shorten(panel_label[p], int(panel_width / 6.3)) at screen sx(left), sy(top + 13) \
        font font(small ? 11 : 12) textcolor rgb ink
    set lmargin at screen sx(left + (small ? 46 : 54))
    set rmargin at screen sx(left + panel_width - (columns > 1 ? 20 : 4))
    set tmargin at screen sy(top + (marks > 0 ? 38 : 28))
    set bmargin at screen sy(panel_top(p) + panel_height - 48)
    set label x_label at graph 0.5, screen sy(panel_top(p) + panel_height - 14) center \
        font font(small ? 11 : 12) textcolor rgb ink
    eval panel_axis[p]

    do for [m = 1:marks] {
        set arrow from mark_at[m], graph 0 to mark_at[m], graph 1 nohead linestyle 21 back
        set label mark_label[m] at mark_at[m], screen sy(top + 30) center font font(10) \
            textcolor rgb faint_ink
    }
    do for [l = 1:levels] {
        if (level_panel[l] != p) { continue }
        set arrow from graph 0, first level_at[l] to graph 1, first level_at[l] nohead linestyle 22
        set label level_label[l] at graph 0.01, first level_at[l] offset 0, 0.5 font font(10.5) \
            textcolor rgb ink front
    }

    first = 1 + int(sum [i = 1:lines] (line_panel[i] < p))
    last = int(sum [i = 1:lines] (line_panel[i] <= p))
    size = point_size * (small ? 0.8 : 1)
    plot "+" using (NaN):(NaN) with dots, \
        for [i = first:last] $points index i - 1 using 1:3:4 with filledcurves \
            fillcolor rgb colour[key_of(i)] fillstyle transparent solid 0.13 noborder, \
        for [i = first:last] $points index i - 1 using 1:3:(0):($4 - $3) with vectors nohead \
            linecolor rgb colour[key_of(i)] linewidth 1, \
        for [i = first:last] $points index i - 1 using 1:2 with linespoints \
            linestyle key_of(i) pointsize size linewidth (small ? 1.6 : 2), \
        for [i = first:(any_starved ? last : 0)] $points index i - 1 \
            using 1:($5 > 0 ? $5 - 0.4 : NaN) axes x1y2 with points \
            pointtype starved_marker pointsize 1.4 * size linewidth 2 linecolor rgb colour[key_of(i)], \
        for [i = first:(any_failed ? last : 0)] $points index i - 1 \
            using 1:($6 > 0 ? $6 - 0.4 : NaN) axes x1y2 with points \
            pointtype failed_marker pointsize 1.3 * size linewidth 2 linecolor rgb colour[key_of(i)]
    unset label
    unset arrow
}
unset multiplot
