import java.io.FileDescriptor;
import java.io.IOException;

/** What patched code calls, and the only class of the host that a program can see. */
public final class TribunalHooks {
    /** A warm thread gets one part in this many of its cold stack. */
    private static final long STACK_SHARE = Long.getLong("tribunal.stackShare");
    /** Beyond this, its cold stack could take half of the memory limit. */
    private static final long LARGEST_STACK = Long.getLong("tribunal.largestStack");

    static Runner runner;

    private TribunalHooks() {}

    /** Unwinds a thread after the call's result is fixed. */
    private static final class Exit extends Error {
        private static final long serialVersionUID = 1;

        Exit() {
            super(null, null, false, false);
        }
    }

    /** Comes wherever the JVM would initialise the class with this number. */
    public static void initialise(int id) {
        if (!Initialiser.DONE[id]) {
            runner.program.initialise(id);
        }
    }

    /** Comes before a use of the JDK that no reset can undo. */
    public static void refuse(String reason) {
        runner.channel.refuse(reason);
    }

    /** Comes before a use of the JDK that keeps this call's objects with the program's classes. */
    public static void discardClasses() {
        runner.program.discardClasses();
    }

    /** Comes before a thread is given a stack size. */
    public static long stackSize(long asked) {
        return asked <= 0 ? 0 : Math.min(asked / STACK_SHARE + 1, LARGEST_STACK);
    }

    /** Replaces {@code System.exit}. */
    public static void exit(int status) throws IOException {
        runner.exit(status);
        throw new Exit();
    }

    /** Replaces {@code Runtime.exit}. */
    public static void exit(Runtime runtime, int status) throws IOException {
        exit(status);
    }

    /** Replaces {@code Runtime.halt}. */
    public static void halt(Runtime runtime, int status) throws IOException {
        runner.halt(status);
        throw new Exit();
    }

    /** Replaces {@code Runtime.addShutdownHook}. */
    public static void addShutdownHook(Runtime runtime, Thread hook) {
        runner.addShutdownHook(hook);
    }

    /** Replaces {@code Class.forName}, with which Kotlin's library finds its own parts. */
    public static Class<?> forName(String name) throws ClassNotFoundException {
        return runner.program.forName(name);
    }

    /** Replaces {@code FileDescriptor.in}. */
    public static FileDescriptor in() throws IOException {
        return runner.workspace.stdin.getFD();
    }

    /** Replaces {@code FileDescriptor.out}. */
    public static FileDescriptor out() throws IOException {
        return runner.workspace.stdout.getFD();
    }
}
