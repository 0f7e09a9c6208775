import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Rewrites a class so that it can serve many calls. Its static initialiser becomes a plain method
 * that guards run on first use, a new method clears its statics, and {@link Policy} is enforced.
 */
final class Patcher {
    static final String HOOKS = "TribunalHooks";
    static final String INITIALISER = "tribunal$initialise";
    static final String CLEAR_STATICS = "tribunal$clear";

    private final ClassFile file;
    private final ClassPath classPath;
    private final Bytes addedConstants = new Bytes();
    private final Map<String, Integer> hooks = new HashMap<>();
    private int poolCount;

    static final class Patched {
        byte[] bytes;
        /** Whether it has the method {@link #CLEAR_STATICS}. */
        boolean hasStatics;
        /** Whether it keeps state that only a new class loader is rid of. */
        boolean singleUse;
    }

    Patcher(ClassFile file, ClassPath classPath) {
        this.file = file;
        this.classPath = classPath;
        this.poolCount = file.poolCount;
    }

    Patched patch() throws IOException {
        if (file.declares("finalize", "()V")) {
            TribunalHooks.refuse("has a finalizer");
        }
        Patched result = new Patched();
        result.singleUse = checkConstants() || file.hasInitialiser && file.isInterface;

        Bytes members = new Bytes();
        Bytes clearing = new Bytes();
        members.u2(file.fields.size());
        for (ClassFile.Member field : file.fields) {
            boolean cleared = Modifier.isStatic(field.access) && !file.isInterface;
            if (cleared) {
                clear(field, clearing);
            }
            writeHeader(members, cleared ? field.access & ~Modifier.FINAL : field.access, field.name, field);
            for (ClassFile.Attribute attribute : field.attributes) {
                members.attribute(attribute.name, attribute.body);
            }
        }
        result.hasStatics = clearing.size() > 0;
        members.u2(file.methods.size() + (result.hasStatics ? 1 : 0));
        for (ClassFile.Member method : file.methods) {
            writeMethod(members, method);
        }
        if (result.hasStatics) {
            writeClearer(members, clearing);
        }

        Bytes out = new Bytes();
        out.write(file.bytes, 0, ClassFile.POOL_START - 2);
        out.u2(poolCount);
        out.write(file.bytes, ClassFile.POOL_START, file.poolEnd - ClassFile.POOL_START);
        out.write(addedConstants.toArray());
        out.write(file.bytes, file.poolEnd, file.fieldsStart - file.poolEnd);
        out.write(members.toArray());
        out.write(file.bytes, file.attributesStart, file.bytes.length - file.attributesStart);
        result.bytes = out.toArray();
        return result;
    }

    /** Refuses forbidden method handles, and tells whether a constant can outlive the call. */
    private boolean checkConstants() {
        boolean singleUse = false;
        for (int index = 1; index < file.poolCount; index++) {
            singleUse |= file.tag(index) == ClassFile.DYNAMIC;
            if (file.tag(index) == ClassFile.METHOD_HANDLE) {
                ClassFile.Reference target = file.handleTarget(index);
                String owner = classPath.declarer(target);
                if (classPath.find(owner) == null) {
                    Policy policy = Policy.ofHandle(owner, target.name, target.descriptor);
                    if (policy == Policy.REFUSE) {
                        TribunalHooks.refuse(reason(owner, target));
                    }
                    singleUse |= policy == Policy.DISCARD_CLASSES;
                }
            }
        }
        return singleUse;
    }

    private static void writeHeader(Bytes out, int access, int name, ClassFile.Member member) throws IOException {
        out.u2(access);
        out.u2(name);
        out.u2(member.descriptor);
        out.u2(member.attributes.size());
    }

    private void writeMethod(Bytes out, ClassFile.Member method) throws IOException {
        String name = file.text(method.name);
        boolean moved = name.equals("<clinit>") && file.hasMovableInitialiser();
        // Guarding the callee also covers method references and calls made by the JDK.
        boolean guarded = !moved
                && (Modifier.isStatic(method.access) || name.equals("<init>"))
                && classPath.needsGuard(file);
        writeHeader(out, method.access, moved ? text(INITIALISER) : method.name, method);
        for (ClassFile.Attribute attribute : method.attributes) {
            boolean isCode = file.text(attribute.name).equals("Code");
            out.attribute(attribute.name, isCode ? patchCode(attribute.body, guarded) : attribute.body);
        }
    }

    private byte[] patchCode(byte[] attribute, boolean guarded) throws IOException {
        CodeEditor editor = new CodeEditor(file, attribute);
        if (guarded) {
            editor.prepend(guard(file));
        }
        ByteBuffer code = editor.code;
        for (int pc = 0; pc < code.limit(); pc += Opcodes.length(code, pc)) {
            int opcode = Opcodes.at(code, pc);
            if (opcode == Opcodes.NEW) {
                ClassFile created = classPath.find(file.className(code.getChar(pc + 1)));
                if (mayBeUninitialised(created)) {
                    // After it, because stack maps name a new object by the position of its `new`.
                    editor.replace(pc, join(editor.instruction(pc), guard(created)));
                }
            } else if (opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.INVOKEINTERFACE) {
                patchMemberUse(editor, pc, opcode, file.reference(code.getChar(pc + 1)));
            }
        }
        return editor.finish();
    }

    private void patchMemberUse(CodeEditor editor, int pc, int opcode, ClassFile.Reference member)
            throws IOException {
        String owner = classPath.declarer(member);
        ClassFile declarer = classPath.find(owner);
        if (declarer != null) {
            if (opcode <= Opcodes.PUTSTATIC && mayBeUninitialised(declarer)) {
                editor.replace(pc, join(guard(declarer), editor.instruction(pc)));
            }
            return;
        }
        Policy policy = Policy.of(owner, member.name, member.descriptor);
        if (policy == Policy.REDIRECT) {
            editor.replace(pc, hook(member.name, redirectedDescriptor(opcode, owner, member.descriptor)));
        } else if (policy == Policy.DISCARD_CLASSES) {
            editor.replace(pc, join(padded(hook("discardClasses", "()V")), editor.instruction(pc)));
        } else if (policy == Policy.SHRINK_STACK) {
            editor.replace(pc, join(padded(hook("stackSize", "(J)J")), editor.instruction(pc)));
        } else if (policy == Policy.REFUSE) {
            Bytes trap = new Bytes();
            trap.instruction(Opcodes.LDC_W, constant(ClassFile.STRING, text(reason(owner, member))));
            trap.write(hook("refuse", "(Ljava/lang/String;)V"));
            editor.replace(pc, join(padded(trap.toArray()), editor.instruction(pc)));
        }
    }

    /** Code that runs has had its own class and its superclasses initialised. */
    private boolean mayBeUninitialised(ClassFile used) {
        return classPath.needsGuard(used) && !classPath.inherits(file, used);
    }

    private static String redirectedDescriptor(int opcode, String owner, String descriptor) {
        if (opcode == Opcodes.INVOKEVIRTUAL) {
            return String.join("", "(L", owner, ";", descriptor.substring(1));
        }
        return opcode == Opcodes.GETSTATIC ? "()".concat(descriptor) : descriptor;
    }

    private static String reason(String owner, ClassFile.Reference member) {
        String name = member.name.equals("<init>") ? "" : ".".concat(member.name);
        return String.join("", "uses ", owner.replace('/', '.'), name);
    }

    /** Adds code that gives a field the value that it has before any initialiser runs. */
    private void clear(ClassFile.Member field, Bytes code) throws IOException {
        char type = file.text(field.descriptor).charAt(0);
        int constantValue = 0;
        for (ClassFile.Attribute attribute : field.attributes) {
            if (file.text(attribute.name).equals("ConstantValue")) {
                constantValue = ByteBuffer.wrap(attribute.body).getChar();
            }
        }
        if (constantValue == 0) {
            code.write(zero(type));
        } else {
            code.instruction(type == 'J' || type == 'D' ? Opcodes.LDC2_W : Opcodes.LDC_W, constantValue);
        }
        code.instruction(Opcodes.PUTSTATIC, reference(ClassFile.FIELD_REF, file.name, field.name, field.descriptor));
    }

    private static int zero(char type) {
        switch (type) {
            case 'L':
            case '[':
                return Opcodes.ACONST_NULL;
            case 'J':
                return Opcodes.LCONST_0;
            case 'F':
                return Opcodes.FCONST_0;
            case 'D':
                return Opcodes.DCONST_0;
            default:
                return Opcodes.ICONST_0;
        }
    }

    private void writeClearer(Bytes out, Bytes clearing) throws IOException {
        clearing.write(Opcodes.RETURN);
        Bytes code = new Bytes();
        code.u2(2); // stack slots
        code.u2(0); // locals
        code.writeInt(clearing.size());
        code.write(clearing.toArray());
        code.u2(0); // handlers
        code.u2(0); // attributes
        out.u2(Modifier.PRIVATE | Modifier.STATIC);
        out.u2(text(CLEAR_STATICS));
        out.u2(text("()V"));
        out.u2(1); // attributes
        out.attribute(text("Code"), code.toArray());
    }

    private byte[] guard(ClassFile used) throws IOException {
        Bytes code = new Bytes();
        code.instruction(Opcodes.SIPUSH, used.id);
        code.write(hook("initialise", "(I)V"));
        return padded(code.toArray());
    }

    private byte[] hook(String name, String descriptor) throws IOException {
        String key = name.concat(descriptor);
        if (!hooks.containsKey(key)) {
            hooks.put(key, reference(ClassFile.METHOD_REF, HOOKS, text(name), text(descriptor)));
        }
        Bytes code = new Bytes();
        code.instruction(Opcodes.INVOKESTATIC, hooks.get(key));
        return code.toArray();
    }

    /** Pads with zeros, which are `nop` instructions, to a multiple of four. */
    private static byte[] padded(byte[] code) {
        return Arrays.copyOf(code, (code.length + 3) & ~3);
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
    }

    private int reference(int tag, String owner, int name, int descriptor) throws IOException {
        return constant(tag, constant(ClassFile.CLASS, text(owner)), constant(ClassFile.NAME_AND_TYPE, name, descriptor));
    }

    private int text(String text) throws IOException {
        addedConstants.write(ClassFile.UTF8);
        addedConstants.writeUTF(text);
        return poolCount++;
    }

    private int constant(int tag, int... operands) throws IOException {
        addedConstants.write(tag);
        for (int operand : operands) {
            addedConstants.u2(operand);
        }
        return poolCount++;
    }
}
