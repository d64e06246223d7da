//! Step time against characters, both on logarithmic scales.

use plotters::prelude::*;

/// Each row is a number of characters, our milliseconds, and the baseline's.
pub fn draw(file: &str, figures: &[[f64; 3]]) -> Result<(), Box<dyn std::error::Error>> {
    let page = SVGBackend::new(file, (720, 400)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(20)
        .margin_right(40)
        .x_label_area_size(45)
        .y_label_area_size(65)
        .build_cartesian_2d((1e3..1e6).log_scale(), (1e-3..1e3).log_scale())?;
    let count = |count: &f64| match *count {
        1e6.. => "1,000,000".to_owned(),
        count => format!("{:.0},000", count / 1e3),
    };
    (chart.configure_mesh().max_light_lines(0).label_style(("sans-serif", 16)))
        .x_desc("commuters")
        .y_desc("mean step, ms")
        .x_label_formatter(&count)
        .y_label_formatter(&|ms| format!("{}", *ms as f32))
        .draw()?;
    let sides = [
        (2, "hand-written baseline", RGBColor(217, 115, 13)),
        (1, "townsfolk", RGBColor(31, 111, 178)),
    ];
    for (side, name, colour) in sides {
        let (points, pen) = (figures.iter().map(|row| (row[0], row[side])), colour.stroke_width(2));
        (chart.draw_series(LineSeries::new(points, pen.filled()).point_size(3))?)
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    (chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft))
        .label_font(("sans-serif", 16))
        .background_style(WHITE)
        .draw()?;
    Ok(page.present()?)
}
