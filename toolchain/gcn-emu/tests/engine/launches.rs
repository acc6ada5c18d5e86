//! Grids, arguments, and the way in that a driver uses.

use gcn_emu::{Argument, Buffer, Error, Listener, Mapping, Options, Queue, Rule, StandardError};
use gcn_isa::Target;
use gcn_object::{Dispatch, Packet};

use crate::kernel::{Test, buffer, dispatch, dwords, load};

#[test]
fn a_partial_workgroup_has_only_its_own_lanes() {
    Test::new("v_add_u32 v2, 1, v0; put v2").grid(333, 200).gives(|i| 1 + i % 200);
}

#[test]
fn ids_cover_three_dimensions() {
    for (target, ids, directive) in [
        (Target::Gfx900, "v_lshl_or_b32 v0, v1, 10, v0; v_lshl_or_b32 v0, v2, 20, v0", ""),
        (Target::Gfx90a, "", ".amdhsa_accum_offset 8"),
    ] {
        // Each work-item appends its ids and its workgroup's.
        let source = format!(
            ".text; .globl k; .p2align 8; .type k, @function; k:; {ids}
            s_load_dwordx2 s[0:1], s[0:1], 0; s_lshl_b32 s3, s3, 10; s_lshl_b32 s4, s4, 20; s_or_b32 s2, s2, s3
            s_or_b32 s2, s2, s4; v_mov_b32 v1, s2; v_mov_b32 v2, 0; v_mov_b32 v3, 8; s_waitcnt 0
            global_atomic_add v2, v2, v3, s[0:1] glc; s_waitcnt 0; global_store_dwordx2 v2, v[0:1], s[0:1] offset:8; s_endpgm
            .rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_user_sgpr_kernarg_segment_ptr 1; {directive}
            .amdhsa_system_sgpr_workgroup_id_y 1; .amdhsa_system_sgpr_workgroup_id_z 1
            .amdhsa_system_vgpr_workitem_id 2; .amdhsa_next_free_vgpr 8; .amdhsa_next_free_sgpr 8; .end_amdhsa_kernel"
        );
        let kernel = load(Some(target), &source.replace(';', "\n")).0.kernel("k").unwrap();
        let shape =
            Dispatch { dimensions: 3, grid: [12, 7, 9], workgroup: [5, 4, 6], offset: [0; 3] };
        let list = Buffer::zeroed(8 + 8 * 12 * 7 * 9).unwrap();
        kernel
            .run(&shape, &[Argument::output(list.view())], &Options::checked(), &mut StandardError)
            .unwrap();
        let global = |ids: &[u32]| {
            [0, 1, 2].map(|axis| {
                (ids[0] >> (10 * axis) & 1023)
                    + (ids[1] >> (10 * axis) & 1023) * u32::from(shape.workgroup[axis])
            })
        };
        let mut found: Vec<_> = dwords(&list)[2..].chunks(2).map(global).collect();
        found.sort_unstable();
        assert!(
            found.into_iter().eq((0..12 * 7 * 9).map(|n| [n / 63, n / 9 % 7, n % 9])),
            "{target}"
        );
    }
}

#[test]
fn views_of_one_buffer_alias_if_they_overlap_and_are_fenced_if_not() {
    let kernel =
        Test::new("put v0; s_waitcnt 0; global_load_dword v2, v1, s[22:23]; s_waitcnt 0; put v2")
            .kernel();
    let run = |written, read| {
        let memory = buffer(&[99; 128]);
        let arguments = [
            Argument::output(memory.slice(written).unwrap()),
            Argument::input(memory.slice(read).unwrap()),
        ];
        kernel
            .run(&dispatch(64, 64), &arguments, &Options::checked(), &mut StandardError)
            .map(|_| dwords(&memory))
    };
    assert_eq!(run(0..256, 8..264).unwrap()[..64], (2..64).chain([99, 99]).collect::<Vec<_>>());
    assert_eq!(run(0..252, 252..512).unwrap_err().rule(), Some(Rule::OutOfBounds));
    assert_eq!(run(0..0, 0..0).unwrap_err().rule(), Some(Rule::OutOfBounds));
}

#[test]
fn threads_share_atomics_and_bytes() {
    let mut test = Test::new(
        "v_mov_b32 v2, 0; v_mov_b32 v4, -1; v_mov_b32 v5, 0; global_atomic_add_x2 v2, v[4:5], s[20:21]
        v_mov_b32 v3, s19; v_mov_b32 v4, 1; global_store_byte v3, v4, s[20:21] offset:8",
    )
    .grid(64 * 2000, 64)
    .data([0; 502]);
    test.options.threads = 4.try_into().ok();
    let total = 64 * 2000 * u64::from(u32::MAX);
    let results = test.unchecked().results();
    assert_eq!(results[..2], [total as u32, (total >> 32) as u32]);
    assert_eq!(results[2..], [0x0101_0101; 500]);
}

#[test]
fn additions_that_end_a_wave_all_arrive() {
    // Lanes lie 100 dwords apart, so some are outside the page for which sums are saved up.
    let mut test = Test::new("v_mul_u32_u24 v2, 400, v0; global_atomic_add v2, v0, s[20:21]")
        .grid(64 * 1500, 64)
        .data([1; 6400])
        .unchecked();
    test.options.threads = 4.try_into().ok();
    let expected = (0..6400).map(|i| if i % 100 == 0 { 1 + i * 15 } else { 1 });
    assert!(test.results().into_iter().eq(expected));
}

#[test]
fn impossible_launches_are_refused() {
    let kernel = Test::new("").kernel();
    for (shape, local, phrase) in [
        (dispatch(64, 0), 0, "not 0"),
        (dispatch(2048, 2048), 0, "not 2048"),
        (dispatch(64, 64), 1 << 16, "bytes of LDS"),
        (Dispatch { grid: [u32::MAX; 3], ..dispatch(1, 1) }, 0, "workgroups"),
    ] {
        let outcome =
            kernel.run(&shape, &[Argument::Local(local)], &Options::default(), &mut StandardError);
        assert!(
            matches!(&outcome, Err(Error::Refused(cause)) if cause.contains(phrase)),
            "{outcome:?}"
        );
    }
    let nothing = kernel.run(&dispatch(0, 64), &[], &Options::checked(), &mut StandardError);
    assert_eq!(nothing.unwrap().instructions, 0);
}

#[test]
fn progress_ends_with_every_workgroup() {
    struct Bar(Vec<(u64, u64)>);
    impl Listener for Bar {
        fn progress(&mut self, finished: u64, workgroups: u64) {
            self.0.push((finished, workgroups));
        }
    }
    let mut bar = Bar(Vec::new());
    Test::new("").kernel().run(&dispatch(5000, 1), &[], &Options::default(), &mut bar).unwrap();
    assert!(bar.0.is_sorted() && bar.0.last() == Some(&(5000, 5000)), "{:?}", bar.0);
}

#[test]
fn a_queue_runs_a_packet_in_a_drivers_memory() {
    let [image, kernarg, packet_at, data_at] =
        [0x7000_0000_0000u64, 0x1000, 0x2000, 0x5555_ffff_ff80];
    for value in [3, 4] {
        let (program, _) = load(
            Some(Target::Gfx900),
            &Test::new(&format!("v_mov_b32 v2, {value}; put v2")).source(),
        );
        let object = program.object();
        let packet = Packet {
            header: Packet::IN_ORDER,
            dispatch: dispatch(128, 64),
            scratch: 64,
            lds: 1024,
            kernel_object: image + object.image.address(object.kernels[0].header_location.unwrap()),
            kernarg,
            completion_signal: 0,
        };
        let memory = [
            (image, object.image.load(image).unwrap()),
            (kernarg, [data_at, 0].map(u64::to_le_bytes).concat()),
            (packet_at, packet.to_bytes().to_vec()),
            (data_at, vec![0; 512]),
        ]
        .map(|(address, bytes)| (address, Buffer::copy_of(&bytes).unwrap()));
        let mappings = memory.each_ref().map(|(address, buffer)| Mapping {
            address: *address,
            view: buffer.view(),
            writable: true,
        });
        let queue = Queue { target: Target::Gfx900, address: 0, mappings: &mappings };
        queue.run(packet_at, 0, &Options::default(), &mut StandardError).unwrap();
        assert_eq!(dwords(&memory[3].1), [value; 128]);
        assert!(matches!(
            queue.run(0x3000, 0, &Options::default(), &mut StandardError),
            Err(Error::Refused(_))
        ));
    }
}

#[test]
fn the_host_reads_and_writes_any_range_of_bytes() {
    for (start, end) in (0..=11).flat_map(|start| (start..=11).map(move |end| (start, end))) {
        let (buffer, mut expected) = (Buffer::copy_of(&[0xff; 11]).unwrap(), [0xff; 11]);
        let (bytes, mut read) = (Vec::from_iter(start as u8..end as u8), vec![0; end - start]);
        buffer.write(start, &bytes);
        buffer.read(start, &mut read);
        expected[start..end].copy_from_slice(&bytes);
        assert_eq!((read, buffer.to_vec()), (bytes, expected.to_vec()));
    }
}
