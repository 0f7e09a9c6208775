import java.util.Map;
import java.util.Set;

/** Which parts of the JDK a warm program may use. Whatever is not listed is refused. */
enum Policy {
    ALLOW,
    /** Goes to the method of the same name in {@link TribunalHooks}. */
    REDIRECT,
    /** Caches the constants of an enum in its class, so the next call needs new classes. */
    DISCARD_CLASSES,
    /** Takes a stack size as its last argument, which {@link TribunalHooks#stackSize} lowers. */
    SHRINK_STACK,
    REFUSE;

    private static final Set<String> PACKAGES = Set.of(
            "java/awt/geom", "java/io", "java/lang", "java/math", "java/nio", "java/nio/channels",
            "java/nio/charset", "java/nio/file", "java/text", "java/time", "java/time/format",
            "java/time/temporal", "java/util", "java/util/concurrent", "java/util/concurrent/atomic",
            "java/util/concurrent/locks", "java/util/function", "java/util/random", "java/util/regex",
            "java/util/stream");

    private static final Set<String> OTHER_CLASSES = Set.of(
            "java/awt/Dimension", "java/awt/Point", "java/awt/Polygon", "java/awt/Rectangle",
            "java/lang/reflect/Array", "java/security/MessageDigest", "java/security/SecureRandom");

    /** The bootstrap methods that compilers emit. They keep nothing but code. */
    private static final Set<String> BOOTSTRAPS = Set.of(
            "metafactory", "altMetafactory", "makeConcat", "makeConcatWithConstants", "bootstrap", "typeSwitch");

    private static final Set<String> REFUSED_CLASSES = Set.of(
            "java/io/Console", "java/io/ObjectInputFilter$Config", "java/io/ObjectInputStream",
            "java/lang/ClassLoader", "java/lang/ClassValue", "java/lang/IO", "java/lang/InheritableThreadLocal",
            "java/lang/Module", "java/lang/ModuleLayer", "java/lang/ProcessBuilder", "java/lang/ProcessHandle",
            "java/lang/SecurityManager", "java/lang/StackWalker", "java/lang/ThreadGroup",
            "java/nio/file/FileSystems", "java/util/ResourceBundle", "java/util/ServiceLoader",
            "java/util/concurrent/ForkJoinWorkerThread");

    private static final Set<String> REFUSED_NAMES = Set.of("deleteOnExit", "intern", "setDefault");

    /** Classes of which only these members are allowed. {@link Runner} undoes the setters. */
    private static final Map<String, Set<String>> MEMBERS = Map.of(
            "java/io/FileDescriptor", Set.of("sync", "valid"),
            "java/lang/Class", Set.of(
                    "cast", "desiredAssertionStatus", "getCanonicalName", "getComponentType", "getName",
                    "getSimpleName", "getSuperclass", "isArray", "isAssignableFrom", "isInstance", "isPrimitive",
                    "newInstance", "toString"),
            "java/lang/Runtime", Set.of(
                    "availableProcessors", "freeMemory", "gc", "getRuntime", "maxMemory", "totalMemory", "version"),
            "java/lang/System", Set.of(
                    "arraycopy", "currentTimeMillis", "err", "gc", "getProperty", "getSecurityManager", "getenv",
                    "identityHashCode", "in", "lineSeparator", "nanoTime", "out", "setErr", "setIn", "setOut"),
            "java/lang/Thread", Set.of(
                    "<init>", "currentThread", "getName", "getStackTrace", "interrupt", "interrupted", "isAlive",
                    "isInterrupted", "join", "onSpinWait", "run", "setDaemon", "setDefaultUncaughtExceptionHandler",
                    "setName", "setPriority", "setUncaughtExceptionHandler", "sleep", "start", "yield"));

    private static final Map<String, Policy> SPECIAL = Map.of(
            "java/io/FileDescriptor.in", REDIRECT,
            "java/io/FileDescriptor.out", REDIRECT,
            "java/lang/Class.getEnumConstants", DISCARD_CLASSES,
            "java/lang/Enum.valueOf", DISCARD_CLASSES,
            "java/lang/Runtime.addShutdownHook", REDIRECT,
            "java/lang/Runtime.exit", REDIRECT,
            "java/lang/Runtime.halt", REDIRECT,
            "java/lang/System.exit", REDIRECT,
            "java/util/Locale.setDefault", ALLOW);

    /** Judges a member of a class outside the program. */
    static Policy of(String owner, String name, String descriptor) {
        Policy special = SPECIAL.get(owner.concat(".").concat(name));
        if (special != null) {
            return special;
        }
        if (owner.equals("java/lang/Class") && name.equals("forName")) {
            return descriptor.startsWith("(Ljava/lang/String;)") ? REDIRECT : REFUSE;
        }
        if (owner.equals("java/lang/Thread") && name.equals("<init>") && descriptor.contains(";J")) {
            return descriptor.endsWith(";J)V") ? SHRINK_STACK : REFUSE;
        }
        if (owner.startsWith("java/util/Enum") && !owner.equals("java/util/Enumeration")) {
            return DISCARD_CLASSES;
        }
        if (MEMBERS.containsKey(owner)) {
            return MEMBERS.get(owner).contains(name) ? ALLOW : REFUSE;
        }
        if (REFUSED_CLASSES.contains(owner) || REFUSED_NAMES.contains(name)) {
            return REFUSE;
        }
        boolean listed = owner.startsWith("[")
                || OTHER_CLASSES.contains(owner)
                || PACKAGES.contains(owner.substring(0, Math.max(0, owner.lastIndexOf('/'))));
        return listed ? ALLOW : REFUSE;
    }

    /** Judges the target of a method handle, which no instruction marks the use of. */
    static Policy ofHandle(String owner, String name, String descriptor) {
        if (owner.startsWith("java/lang/invoke/") || owner.startsWith("java/lang/runtime/")) {
            if (BOOTSTRAPS.contains(name)) {
                return ALLOW;
            }
            return name.equals("enumSwitch") ? DISCARD_CLASSES : REFUSE;
        }
        Policy policy = of(owner, name, descriptor);
        return policy == REDIRECT || policy == SHRINK_STACK ? REFUSE : policy;
    }
}
