//! Random instructions never make the emulator panic or hang, nor reach past their buffer.
//!
//! `GCN_RANDOM_STREAMS` sets how many streams each target gets.

use gcn_emu::{Argument, Error, Options, WaveId};
use gcn_isa::{Bank, Encoding, Field, Instruction, Opcode, Target, Traits};

use crate::kernel::{Test, buffer, dispatch, dwords};
use crate::shared::Random;

const GUARD: u32 = 0x5afe_5afe;

impl Random {
    /// An instruction with random fields, most of which name registers that hold useful values.
    fn instruction(&mut self, target: Target, opcodes: &[Opcode]) -> Option<Instruction> {
        use Field::*;
        let opcode = self.pick(opcodes);
        let form =
            self.pick(&[opcode.family(target)?, Encoding::Vop3, Encoding::Sdwa, Encoding::Dpp]);
        let mut new = Instruction::new(target, opcode, form).or(Instruction::new(
            target,
            opcode,
            opcode.family(target)?,
        ))?;
        let (scalar, buffer) =
            (new.encoding().is_smem(), matches!(new.encoding(), Encoding::Mubuf | Encoding::Mtbuf));
        for field in [
            Dst, SDst, Src0, Src1, Src2, Addr, Data, Data1, Base, SOffset, Simm16, Offset, Offset0,
            Offset1, Imm, Soe, Glc, Gds, Offen, Idxen, Addr64, Lds, Tfe, Acc, Sve, Format, Clamp,
            Omod, Neg, Abs, OpSel, DstSel, DppCtrl,
        ] {
            let Some(bits) = new.locate(field) else { continue };
            let value = match field {
                _ if self.dword().is_multiple_of(8) => self.dword(),
                Base if buffer => self.pick(&[0, 6]),
                Base => 20 >> u32::from(scalar),
                SOffset => 128,
                Addr => self.pick(&[0, 1, 2, 2]),
                Src0 | Src1 | Src2 => self.dword() & 0x10f,
                Dst | Data | Data1 => 4 + self.dword() % 8,
                Simm16 if new.traits().has(Traits::BRANCH) => (self.dword() % 16).wrapping_sub(8),
                Gds | Lds | Tfe | Acc | Addr64 => 0,
                _ => self.dword() % 64,
            };
            new.set_field(field, value & bits.max());
        }
        let decoded = Instruction::decode(
            target,
            &[&new.encode()[..], &self.dword().to_le_bytes()].concat(),
        )?;
        let fits = |register: gcn_isa::Register| {
            register.end() <= 16 || !matches!(register.bank(), Bank::Vgpr | Bank::Agpr)
        };
        decoded.accesses().iter().all(|access| fits(access.register)).then_some(decoded)
    }
}

#[test]
fn random_streams_are_contained() {
    let streams = std::env::var("GCN_RANDOM_STREAMS").map_or(120, |count| count.parse().unwrap());
    let (mut random, mut ended, mut faulted) = (Random(1), 0, 0);
    for target in [
        Target::Gfx600,
        Target::Gfx701,
        Target::Gfx803,
        Target::Gfx906,
        Target::Gfx90a,
        Target::Gfx942,
    ] {
        let test = Test::new(
            "v_or_b32 v2, s20, v1; v_mov_b32 v3, s21; s_mov_b32 m0, -1; s_setpc_b64 s[22:23]",
        )
        .on(target);
        let kernel = test.kernel();
        let runs = |family| !matches!(family, Encoding::Mimg | Encoding::Exp | Encoding::Vintrp);
        let all: Vec<_> =
            Opcode::all().filter(|opcode| opcode.family(target).is_some_and(runs)).collect();
        let end = Instruction::new(target, gcn_isa::op::s_endpgm, Encoding::Sopp).unwrap();
        for stream in 0..streams {
            let instructions =
                std::iter::repeat_with(|| random.instruction(target, &all)).flatten().take(8);
            let mut code: Vec<u8> =
                instructions.chain([end]).flat_map(|each| each.encode().to_vec()).collect();
            if stream % 8 == 7 {
                code.iter_mut().for_each(|byte| *byte = random.dword() as u8);
            }
            let (code, memory) =
                (buffer(&bytemuck::pod_collect_to_vec(&code)), buffer(&[GUARD; 768]));
            let arguments = [
                Argument::output(memory.slice(1024..2048).unwrap()),
                Argument::output(code.view()),
            ];
            let options = Options {
                checked: stream % 2 == 0,
                profile: stream % 5 == 0,
                trace: (stream % 7 == 0).then(WaveId::default),
                step_limit: 300,
                ..Options::default()
            };
            match kernel.run(&dispatch(100, 70), &arguments, &options, &mut String::new()) {
                Ok(_) => ended += 1,
                Err(Error::Fault(fault)) => faulted += usize::from(!fault.to_string().is_empty()),
                Err(refusal) => panic!("{refusal}"),
            }
            let memory = dwords(&memory);
            assert!(memory[..256].iter().chain(&memory[512..]).all(|&dword| dword == GUARD));
        }
    }
    assert!(ended > streams / 2 && faulted > streams / 2, "{ended} ended and {faulted} faulted");
}
