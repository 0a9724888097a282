// SPDX-License-Identifier: GPL-2.0-only

#include "scale-up-queue-pair.h"

#include "ns3/rdma-nic.h"

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(ScaleUpQueuePair);

using namespace mrc;

void
mrc::PerformAccess(ScaleUpOp op,
                   uint8_t* memory,
                   uint64_t bytes,
                   const uint8_t* from,
                   uint8_t* into)
{
    if (op == ScaleUpOp::STORE)
    {
        CopyBytes(from, memory, bytes);
        return;
    }
    CopyBytes(memory, into, bytes);
    if (op == ScaleUpOp::ATOMIC_ADD)
    {
        AddNumbers<uint64_t>(from, memory, bytes);
    }
}

TypeId
ScaleUpQueuePair::GetTypeId()
{
    static TypeId tid = TypeId("ns3::ScaleUpQueuePair")
                            .SetParent<RdmaQueuePair>()
                            .SetGroupName("Mrc")
                            .AddConstructor<ScaleUpQueuePair>();
    return tid;
}

Ptr<RdmaQueuePair>
ScaleUpQueuePair::Fork()
{
    return CopyObject<ScaleUpQueuePair>(this);
}

void
ScaleUpQueuePair::OnConnected()
{
    ScaleUpRequester::OnConnected();
    m_posted = m_qp.GetFirstSeq();
    m_sent = Window<Sent>(m_posted);
    m_expected = m_qp.GetPeerFirstSeq();
}

void
ScaleUpQueuePair::Issue(const RdmaWrite& write, MemoryAccess& access)
{
    m_posting = &access;
    Post(write);
    m_posting = nullptr;
}

void
ScaleUpQueuePair::OnPosted(Picos now)
{
    const Seq first = std::exchange(m_posted, m_qp.sendQueue.End());
    if (m_posting)
    {
        m_spans.push_back({first, m_posted, m_posting});
    }
    StartTimeout(now);
    Activate(now);
}

bool
ScaleUpQueuePair::HasRequest() const
{
    return m_sent.End() < m_posted;
}

Ptr<Frame>
ScaleUpQueuePair::MakeRequest()
{
    const Seq seq = m_sent.End();
    const Ptr<Frame> frame = m_qp.MakeFrame(Protocol::SCALE_UP, Opcode::ACK);
    m_qp.sendQueue.Describe(seq, *frame);
    WriteFields write{};
    std::memcpy(&write, frame->own, sizeof write); // The scale-up header will overwrite these

    Sent& sent = m_sent.PushBack({nullptr, nullptr, frame->payloadBytes, false, false});
    if (!m_spans.empty() && m_spans.front().first <= seq)
    {
        const Span& span = m_spans.front();
        sent.access = span.access;
        sent.into = span.access->into
                        ? span.access->into + (seq - span.first) * m_qp.sendQueue.GetPmtu()
                        : nullptr;
        if (seq + 1 == span.end)
        {
            m_spans.pop_front();
        }
    }
    const ScaleUpOp op = sent.access ? sent.access->op : ScaleUpOp::STORE;
    FillScaleUpFrame(*frame,
                     {write.address, write.key, write.immediate, sent.length, 0, op, false},
                     op == ScaleUpOp::LOAD ? 0 : sent.length);
    return frame;
}

void
ScaleUpQueuePair::Receive(Frame& frame, Picos now)
{
    if (GetState() != State::READY)
    {
        return;
    }
    if (frame.As<ScaleUpHeader>().op == ScaleUpOp::RESPONSE)
    {
        OnResponse(frame, now);
    }
    else
    {
        OnRequest(frame, now);
    }
}

void
ScaleUpQueuePair::OnResponse(const Frame& frame, Picos now)
{
    Sent& answered = m_sent[FromPsn(frame.psn, m_sent.Begin())];
    answered.answered = true;
    answered.refused = frame.As<ScaleUpHeader>().refused;
    CopyBytes(BytesOf(frame), answered.into, frame.payloadBytes);

    // A callback may close this queue pair, or post to it.
    while (GetState() == State::READY && !m_sent.IsEmpty() && m_sent.Front().answered)
    {
        const Seq seq = m_sent.Begin();
        const Sent sent = m_sent.Front();
        m_sent.PopFront();
        if (sent.refused && !sent.access)
        {
            Fail(RdmaStatus::REMOTE_ACCESS_ERROR, seq);
            return;
        }
        if (sent.refused)
        {
            sent.access->refused = true;
        }
        m_qp.statistics.ackedBytes += sent.refused ? 0 : sent.length;
        ReturnTag(now);
        CompleteThrough(seq);
        RestartTimeout(now);
    }
}

void
ScaleUpQueuePair::OnRequest(const Frame& frame, Picos now)
{
    Request request{frame.As<ScaleUpHeader>(), frame.opcode, frame.inPort, {}};
    if (frame.GetExtras())
    {
        request.payload = frame.GetExtras()->payload;
    }
    if (const Seq seq = FromPsn(frame.psn, m_expected); seq != m_expected)
    {
        m_early.emplace(seq, std::move(request));
        return;
    }
    Perform(request, now);
    while (GetState() == State::READY && !m_early.empty() && m_early.begin()->first == m_expected)
    {
        Perform(m_early.extract(m_early.begin()).mapped(), now);
    }
}

void
ScaleUpQueuePair::Perform(const Request& request, Picos now)
{
    ScaleUpHeader header = request.header;
    const ScaleUpOp op = std::exchange(header.op, ScaleUpOp::RESPONSE);
    const auto found = m_qp.nic->FindMemory(header.key, header.address, header.length);
    header.refused = !found && header.key != 0; // Key 0 takes any Write and discards it
    const uint16_t length = header.refused ? 0 : header.length;
    const uint16_t returned = op == ScaleUpOp::STORE ? 0 : length;
    const bool notifies = HasImmediate(request.opcode) && !header.refused;
    if (notifies && !TakeReceive())
    {
        Fail(RdmaStatus::REMOTE_OPERATIONAL_ERROR, 0);
        return;
    }
    uint8_t* memory = found.value_or(nullptr);
    const Ptr<Frame> response = MakeMessage(header, returned, memory);
    response->psn = ToPsn(m_expected++);
    PerformAccess(op, memory, length, BytesOf(request.payload), nullptr);
    m_qp.nic->Inject(*response, request.port, now);

    m_qp.statistics.receivedBytes += length - returned;
    m_messageBytes = (StartsMessage(request.opcode) ? 0 : m_messageBytes) + length;
    if (notifies)
    {
        NotifyReceived(m_messageBytes, header.immediate);
    }
}

} // namespace ns3
