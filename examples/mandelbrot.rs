//! The Mandelbrot set, written to `mandelbrot.png`. Lanes leave the loop one by one, through EXEC.

use std::error::Error;
use std::fs::File;

use gcn_runtime::{Device, Grid, gcn_kernel};

gcn_kernel! {
    /// The most iterations for one pixel.
    const STEPS: u32 = 255;
    /// The real part at the left edge.
    const LEFT: f32 = -2.25;
    /// The imaginary part at the top edge.
    const TOP: f32 = -1.125;

    /// Gives each pixel the number of steps before its orbit escapes. `pitch` is a pixel's size.
    #[kernel(targets = [gfx803, gfx900, gfx906], workgroup_size = [8, 8])]
    fn mandelbrot(pitch: f32, pixels: &mut [u8]) {
        let image: sgpr[4];
        let all_lanes: sgpr[2];
        let size, width, steps_left: sgpr;
        let at, steps, c_re, c_im, re, im, re_squared, im_squared, norm: vgpr;

        s_load_dword size, arg(pitch)
        s_load_dword width, grid_size_x
        global_id_x!(c_re)
        global_id_y!(c_im)
        s_waitcnt lgkmcnt(0)
        v_mad_u32_u24 at, c_im, width, c_re

        v_cvt_f32_u32 c_re, c_re
        v_cvt_f32_u32 c_im, c_im
        v_mul_f32 c_re, size, c_re
        v_mul_f32 c_im, size, c_im
        v_add_f32 c_re, LEFT, c_re
        v_add_f32 c_im, TOP, c_im

        v_mov_b32 re, 0.0
        v_mov_b32 im, 0.0
        v_mov_b32 steps, 0
        s_movk_i32 steps_left, STEPS
        s_mov_b64 all_lanes, exec
    iterate:
        v_mul_f32 re_squared, re, re
        v_mul_f32 im_squared, im, im
        v_add_f32 norm, re_squared, im_squared
        v_cmpx_ge_f32 vcc, 4.0, norm
        s_cbranch_execz escaped

        // z = z * z + c
        v_mul_f32 im, re, im
        v_fma_f32 im, 2.0, im, c_im
        v_sub_f32 re, re_squared, im_squared
        v_add_f32 re, re, c_re
        v_add_co_u32 steps, vcc, 1, steps
        s_sub_u32 steps_left, steps_left, 1
        s_cmp_lg_u32 steps_left, 0
        s_cbranch_scc1 iterate

    escaped:
        s_mov_b64 exec, all_lanes
        buffer_descriptor!(image, pixels)
        buffer_store_byte steps, at, image, 0 offen
        s_endpgm
    }
}

/// The same operations in the same order, so that even the pixels on the border agree.
fn steps_on_host(c_re: f32, c_im: f32) -> u8 {
    let orbit = std::iter::successors(Some((0.0f32, 0.0f32)), |&(re, im)| {
        Some((re * re - im * im + c_re, (re * im).mul_add(2.0, c_im)))
    });
    orbit.take(STEPS as usize).take_while(|(re, im)| re * re + im * im <= 4.0).count() as u8
}

/// Both sides must be multiples of 8.
fn render(device: &Device, width: usize, height: usize) -> gcn_runtime::Result<Vec<u8>> {
    let pitch = 3.0 / width as f32;
    let mut pixels = device.zeroed(width * height)?;
    let kernel = mandelbrot::load(device)?;
    // SAFETY: the only access goes through a descriptor, which knows its buffer's length.
    unsafe { kernel.launch(Grid::covering([width, height]), pitch, &mut pixels)? };

    let pixels = pixels.to_vec()?;
    for (at, &steps) in pixels.iter().enumerate() {
        let (x, y) = ((at % width) as f32, (at / width) as f32);
        assert_eq!(steps, steps_on_host(x * pitch + LEFT, y * pitch + TOP), "at {x}, {y}");
    }
    Ok(pixels)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (device, width, height) = (Device::best_for(mandelbrot::KERNEL)?, 800, 600);
    let pixels = render(&device, width, height)?;

    let shade = |steps: u32| {
        let light = (steps % STEPS) as f32 / 40.0;
        [light * light, light, light.sqrt()].map(|channel| (255.0 * channel) as u8)
    };
    let mut png = png::Encoder::new(File::create("mandelbrot.png")?, width as u32, height as u32);
    png.set_color(png::ColorType::Indexed);
    png.set_palette((0..=STEPS).flat_map(shade).collect::<Vec<_>>());
    png.write_header()?.write_image_data(&pixels)?;
    println!("mandelbrot: every pixel is right on {device}; wrote mandelbrot.png");
    Ok(())
}

#[test]
fn every_binary_is_right_under_the_sanitizer() -> gcn_runtime::Result<()> {
    mandelbrot::KERNEL
        .emulators()
        .into_iter()
        .try_for_each(|device| render(&device, 64, 48).map(drop))
}
